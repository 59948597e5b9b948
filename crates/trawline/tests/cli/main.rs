//! The binary, end to end: on temporary folders and on mock sites on loopback.

mod endpoints;
mod evaluation;
mod failures;
mod folders;
mod harness;
mod queries;
mod ranking;
mod recrawl;
mod semantic;
mod server;
mod settings;
mod sites;
mod topics;
mod surroundings;
mod topic_crawls;
