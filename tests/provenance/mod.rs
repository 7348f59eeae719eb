//! Anchors, ADRs and git.

mod anchors;
mod checkouts;
mod commits;
mod git;
mod pull_requests;
mod rot;
mod why;
