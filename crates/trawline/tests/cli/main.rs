//! The binary, end to end: on temporary folders and on mock sites on loopback.

mod access;
mod api;
mod archives;
mod audit;
mod audit_in_ci;
mod bundle;
mod clouds;
#[cfg(target_os = "linux")]
mod connections;
#[cfg(target_os = "linux")]
mod copying;
mod credentials;
mod data_folder;
mod documents;
mod endpoints;
mod evaluation;
mod failures;
mod folders;
mod formats;
mod fuzzy;
mod harness;
mod incremental;
mod insights;
mod jobs;
mod logging;
mod manual;
mod mcp;
mod operations;
mod phrases;
mod posts;
mod publishing;
mod queries;
mod questions;
mod ranking;
mod rebuilding;
mod recommendation;
mod recrawl;
mod rendering;
mod search_log;
mod semantic;
mod server;
mod settings;
mod sites;
mod steering;
mod surroundings;
mod topic_crawls;
mod topics;
mod truthful_crawls;
mod variants;
mod watching;
mod web;
mod words_options;
#[cfg(target_os = "linux")]
mod workers;
