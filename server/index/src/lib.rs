//! The disposable indexes of knowledge and code, and their ranking.
