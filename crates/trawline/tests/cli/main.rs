//! The binary, end to end: on temporary folders and on mock sites on loopback.

mod endpoints;
mod evaluation;
mod failures;
mod folders;
mod harness;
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
