//! `cargo xtask wasm`: rebuilds the WebAssembly that a static bundle carries.
//!
//! The modules are checked in, so that building Trawline needs no WebAssembly toolchain. Beside
//! them is a hash of all that each is built from, so `--check` needs none either, and says the same
//! on any machine and at any path.

mod streams;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Result, bail};
use frostem::Algorithm;
use walkdir::WalkDir;
use xxhash_rust::xxh3::{Xxh3, xxh3_64};

use crate::cache::Cache;
use crate::peers::conda;
use crate::process::{CARGO, output};

const TOOLCHAIN: [&str; 4] =
    ["rust=1.96.0", "rust-src=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0", "binaryen=121"];
const TARGET: &str = "wasm32-unknown-unknown";

/// Every visitor loads the module, so the standard library is built again with it, for size and
/// without the messages of panics. That takes unstable options, which the pinned toolchain fixes.
const CARGO_OPTIONS: &str = "--locked --lib --crate-type=cdylib --profile=wasm \
    -Zbuild-std=std,panic_abort -Zbuild-std-features=optimize_for_size \
    --config=profile.wasm.inherits='release' \
    --config=profile.wasm.lto=true";
/// The level is set here, where it outweighs those that the release profile gives single crates.
const RUSTFLAGS: &str =
    "-Copt-level=z -Zinline-mir=no -Zunstable-options -Cpanic=immediate-abort -Zfmt-debug=none";
const WASM_OPT: &str = "--zero-filled-memory --one-caller-inline-max-function-size=20 -Oz -Oz \
    --reorder-functions-by-name --enable-bulk-memory --enable-nontrapping-float-to-int \
    --enable-sign-ext --enable-reference-types --enable-multivalue --enable-mutable-globals --strip-debug --strip-producers --strip-target-features";

const SEARCH: &str = "trawline-bundle-reader";
const STEMMER: &str = "trawline-bundle-stemmer";

/// The options of `wasm`.
#[derive(clap::Args)]
pub struct Options {
    /// Build nothing, and fail if a module is older than its sources
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    cache: Cache,
}

/// Rebuilds the modules that are stale.
pub fn run(options: &Options) -> Result<()> {
    let checkout = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").canonicalize()?;
    for (name, package) in [("search", SEARCH), ("stemmers", STEMMER)] {
        let path = checkout.join("crates/bundle/wasm").join(name).with_extension("bin");
        let sources = hash_of_sources(&checkout, package)?;
        let record =
            |module: &[u8]| format!("sources {sources:016x}\nmodule {:016x}\n", xxh3_64(module));
        let recorded = fs::read_to_string(path.with_extension("hash")).unwrap_or_default();
        if recorded.lines().eq(record(&fs::read(&path).unwrap_or_default()).lines()) {
            continue;
        }
        if options.check {
            bail!("crates/bundle/wasm/{name}.bin is stale; run `cargo xtask wasm`, and commit it");
        }
        let builder =
            Builder { checkout: &checkout, programs: conda::programs(&options.cache, &TOOLCHAIN)? };
        let module =
            if package == SEARCH { builder.build(package, "")? } else { builder.stemmers()? };
        fs::write(&path, &module)?;
        fs::write(path.with_extension("hash"), record(&module))?;
        println!("{name}.bin: {} bytes", module.len());
    }
    Ok(())
}

/// A hash of the options above, the locked versions of a package's dependencies, and the files of
/// those that are ours.
fn hash_of_sources(checkout: &Path, package: &str) -> Result<u64> {
    let mut tree = CARGO.command()?;
    tree.args([
        "tree",
        "--locked",
        "--edges=normal,no-proc-macro",
        "--prefix=none",
        "--target",
        TARGET,
    ]);
    let tree = output(tree.args(["--package", package]).current_dir(checkout))?;
    let packages: BTreeSet<Vec<&str>> =
        tree.lines().map(|line| line.split(' ').take(2).collect()).collect();
    let mut hash = Xxh3::new();
    hash.update([&TOOLCHAIN.concat(), CARGO_OPTIONS, RUSTFLAGS, WASM_OPT].concat().as_bytes());
    include_str!("streams.rs").lines().for_each(|line| hash.update(line.as_bytes()));
    for package in packages {
        let Some(own) = package[0].strip_prefix("trawline-") else {
            hash.update(package.concat().as_bytes());
            continue;
        };
        let folder = checkout.join("crates").join(own);
        let files = WalkDir::new(folder.join("src")).sort_by_file_name().into_iter();
        for file in files.chain(WalkDir::new(folder.join("Cargo.toml"))) {
            let file = file?.into_path();
            if file.extension().is_some_and(|it| ["rs", "txt", "toml"].iter().any(|end| it == *end))
            {
                // Git may check files out with either line ending.
                fs::read_to_string(file)?
                    .lines()
                    .for_each(|line| hash.update([line, "\n"].concat().as_bytes()));
            }
        }
    }
    Ok(hash.digest())
}

struct Builder<'a> {
    checkout: &'a Path,
    programs: PathBuf,
}

impl Builder<'_> {
    /// A package's module, compressed.
    fn build(&self, package: &str, features: &str) -> Result<Vec<u8>> {
        let (target, mut cargo) =
            (self.checkout.join("target/wasm"), Command::new(self.programs.join("cargo")));
        // The Cargo that runs this task has left its own settings in the environment.
        for (name, _) in std::env::vars_os() {
            let text = name.to_string_lossy();
            if ["CARGO_UNSTABLE", "CARGO_RESOLVER", "CARGO_ENCODED", "CARGO_INCREMENTAL"]
                .iter()
                .any(|it| text.starts_with(it))
            {
                cargo.env_remove(name);
            }
        }
        cargo
            .env("RUSTC", self.programs.join("rustc"))
            .env("RUSTC_BOOTSTRAP", "1")
            .env("RUSTFLAGS", RUSTFLAGS);
        cargo.args(["rustc", "--package", package, "--features", features, "--target", TARGET]);
        cargo.args(CARGO_OPTIONS.split_whitespace()).arg("--target-dir").arg(&target);
        output(cargo.current_dir(self.checkout))?;

        let built =
            target.join(TARGET).join("wasm").join(package.replace('-', "_")).with_extension("wasm");
        let optimised = built.with_extension("opt.wasm");
        let mut optimise = Command::new(self.programs.join("wasm-opt"));
        output(optimise.args(WASM_OPT.split_whitespace()).arg(&built).arg("-o").arg(&optimised))?;
        streams::compress(&fs::read(optimised)?)
    }

    /// The name and module of each language's stemmer, but for English, which `search.bin` has.
    fn stemmers(&self) -> Result<Vec<u8>> {
        let codes =
            ('a'..='z').flat_map(|first| ('a'..='z').map(move |last| format!("{first}{last}")));
        let names: BTreeSet<_> = codes
            .filter_map(|code| Algorithm::from_name(&code).ok())
            .map(Algorithm::name)
            .collect();
        let names = names.into_iter().filter(|&name| name != Algorithm::English.name());
        let modules =
            names.map(|name| Ok((name, self.build(STEMMER, &format!("frostem/{name}"))?)));
        Ok(postcard::to_stdvec(&modules.collect::<Result<Vec<_>>>()?)?)
    }
}
