//! Anchors, ADRs and git.

mod anchors;
mod checkouts;
mod commits;
mod git;
mod rot;
mod why;
