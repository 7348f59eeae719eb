//! Addresses, records, anchors and viewers: plain types and rules, no I/O.
