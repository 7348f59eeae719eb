//! One typed API with a module for each use case. Fronts translate to it and hold no rules.

mod adr;
pub mod agents;
mod anchors;
mod arrange;
mod brief;
mod call;
mod catalog;
mod chat;
mod check;
mod code;
mod contexts;
mod distill;
mod engine;
mod environment;
mod guidance;
mod homes;
mod ignored;
mod inbox;
mod indexing;
mod landmarks;
pub mod learning;
mod library;
mod meaning;
mod memory;
mod migrate;
mod models;
mod moving;
mod pages;
mod places;
mod project;
mod proposals;
mod readers;
mod recall;
mod records;
mod repositories;
mod resources;
mod search;
mod sessions;
mod settings;
mod site;
mod status;
mod store;
mod sync;
mod tree;
pub mod ui;
mod why;
mod withheld;
mod workspace;

pub use anchors::{AnchorDetail, Reanchor, Tie};
pub use arrange::{Profiles, ProjectInfo, WorkspaceInfo};
pub use brief::{Brief, BriefFile, Briefed, GitHook};
pub use call::{Call, Freshness};
pub use check::{AnchorReport, Checked, Finding, Fix, GitHealth, Grounds, Rule, Severity};
pub use code::{ChangeIndexSettings, Coverage, IndexSettings, Map, Mapped, Skipped};
pub use contexts::{
    AddContext, AppendToJournal, Attachment, AttachmentState, Attachments, ContextName, ContextType, Described,
    EditContext, Holder, Tier, parent_of,
};
pub use distill::{Committed, Drafts, Summary};
pub use engine::Engine;
pub use environment::Environment;
pub use guidance::standing_of_skill;
pub use homes::{announce_home, with_announced_home};
pub use inbox::{Awaits, Inbox, Waiting};
pub use indexing::{Index, Indexed};
pub use library::{
    Change, Import, Imported, ImportedFolder, Imports, KeptRevision, LocatedSection, PARSER_COMMAND, Refusal, Sections,
    serve_parser,
};
pub use meaning::Mode;
pub use memory::{
    AddReview, Edit, Forgotten, Isolate, Isolated, Merge, Merged, MergedGroup, PROPOSAL, PastVersion, RecordHistory,
    Remember, ScopeCount, Written,
};
pub use migrate::{Migrate, Migrated, SourceFormat};
pub use models::{ChatSettings, ChatTrial, DeciderSettings, EmbedderKind, EmbeddingSettings, Models, Provider, Usage};
pub use moving::{Export, Exported, Restore, Restored};
pub use pages::{DRAFT_PREFIX, PROJECT_FILE, drafts_folder, pages_folder, take_over_drafts};
pub use places::Places;
pub use project::Project;
pub use proposals::Decide;
pub use recall::{
    Considered, Explanation, Feedback, LeftOut, Recall, RecallSettings, Recalled, Replay, Replayed, Trace,
};
pub use repositories::Routed;
pub use search::{Found, Search};
pub use sessions::{Conversation, Gift, Given, ImportedChat, Role, SaveChat, Turn};
pub use settings::Settings;
pub use status::Overview;
pub use sync::{Save, SyncMode, Synced};
pub use tree::{Document, List, Page, Structure};
pub use why::{Hover, Touched, Why, after_title, caption};
