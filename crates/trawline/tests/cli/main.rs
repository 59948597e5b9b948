//! The binary, end to end: on temporary folders and on mock sites on loopback.

mod access;
mod api;
mod audit;
mod clouds;
mod endpoints;
mod evaluation;
mod failures;
mod folders;
mod fuzzy;
mod harness;
mod jobs;
mod mcp;
mod operations;
mod phrases;
mod queries;
mod ranking;
mod recommendation;
mod recrawl;
mod search_log;
mod semantic;
mod server;
mod settings;
mod sites;
mod surroundings;
mod topic_crawls;
mod topics;
