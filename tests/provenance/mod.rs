//! Anchors, ADRs and git.

mod anchors;
mod checkouts;
mod git;
mod rot;
mod why;
