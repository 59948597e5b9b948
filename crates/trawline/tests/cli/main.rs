//! The binary, end to end: on temporary folders and on mock sites on loopback.

mod clouds;
mod endpoints;
mod evaluation;
mod failures;
mod folders;
mod fuzzy;
mod harness;
mod phrases;
mod queries;
mod ranking;
mod recommendation;
mod recrawl;
mod semantic;
mod server;
mod settings;
mod sites;
mod surroundings;
mod topic_crawls;
mod topics;
