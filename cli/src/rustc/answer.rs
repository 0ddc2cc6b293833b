//! All that rustc says about one crate, which is kept until cargo next compiles that crate.

use std::collections::HashMap;
use std::{env, fs, thread};

use anyhow::{Result, anyhow};
use quote::ToTokens;
use serde::{Deserialize, Serialize};
use unawait_views::facts::{
    Instance, Layout, Place, Stray, Written,
    types::{self, Shape},
};
use unawait_views::source::{Body, Extent, Form};

use super::build::Unit;
use super::edits::{self, Plain, TWIN_SUFFIX};
use super::invocation::hash;
use super::layout;
use super::made;
use super::mir::Coroutine;
use super::refusals::Errors;
use super::runs::{Printed, Run};
use super::sizes::Sized;
use crate::project::{Project, forbidden_types};

/// What one crate's two runs gave. Bodies go by their positions in the project's list.
#[derive(Default, Serialize, Deserialize)]
pub struct Answer {
    /// The compiler's name and version.
    pub version: String,
    /// The bodies that the crate compiles, with their states as they are written.
    pub compiled: Vec<(usize, Written)>,
    /// Each instance of a body that the crate uses, which may be the body of another crate.
    pub instances: Vec<(usize, Instance)>,
    /// The bodies that were asked about `Send`.
    pub probed: Vec<usize>,
    /// What rustc said to that.
    pub errors: Errors,
    /// Those whose probes do not compile, each with the error.
    pub broken: Vec<(usize, String)>,
    /// The futures that macros wrote.
    pub strays: Vec<Stray>,
    /// The types that its `clippy.toml` forbids to hold across an await, as rustc prints them.
    pub forbidden: Vec<String>,
    /// Whether annotated functions had to stay, beside their plain twins.
    pub has_twins: bool,
}

/// The generic coroutines of the crates that were asked before, which a later crate may use.
#[derive(Default, Serialize, Deserialize)]
pub struct Exported(Vec<Export>);

#[derive(Clone, Serialize, Deserialize)]
struct Export {
    body: usize,
    /// The name of its crate.
    home: String,
    outer: Coroutine,
    inner: Coroutine,
}

/// Asks rustc, unless its answer was kept.
pub fn of(
    project: &Project,
    bodies: &[Body],
    unit: &Unit,
    exported: &mut Exported,
) -> Result<Answer> {
    // The answer is good for this source and for this build of our own program.
    let program = env::current_exe()
        .and_then(|it| it.metadata()?.modified())
        .ok();
    let source = edits::drafts(project, bodies, Plain::InPlace, true);
    let forbidden = forbidden_types(&unit.invocation.clippy_folder());
    let key = hash(&(
        program,
        source,
        &forbidden,
        serde_json::to_string(exported)?,
    ));
    let file = unit.cache.as_ref().map(|it| it.join(key + ".json"));
    let kept = file.as_ref().and_then(|file| fs::read(file).ok());
    let both = match kept.and_then(|bytes| serde_json::from_slice(&bytes).ok()) {
        Some(both) => both,
        None => {
            let both = ask(project, bodies, unit, exported, forbidden)?;
            if let Some(file) = file {
                fs::write(file, serde_json::to_vec(&both)?)?;
            }
            both
        }
    };
    exported.0.extend(both.1);
    Ok(both.0)
}

fn ask(
    project: &Project,
    bodies: &[Body],
    unit: &Unit,
    exported: &Exported,
    mut forbidden: Vec<String>,
) -> Result<(Answer, Vec<Export>)> {
    let each = &project.crates[unit.index];
    let run = Run {
        unit,
        root: &each.root,
    };
    crate::output::progress("Asking", &format!("rustc about {}", each.name));
    let attempt = |plain| -> Result<_> {
        let [layouts, probes] =
            [false, true].map(|probing| edits::drafts(project, bodies, plain, probing));
        let probed = edits::probed(&probes);
        let place = |body: &Body| Place {
            file: body.file,
            extent: body.function.extent(),
        };
        let in_place = probed
            .iter()
            .filter(|&&at| edits::is_in_place(bodies[at].function));
        let in_place = in_place.map(|&at| (at, place(&bodies[at]))).collect();
        let (printed, errors) = thread::scope(|scope| {
            let errors = scope.spawn(|| run.refusals(probes, &in_place));
            let printed = unit.compiled.then(|| run.layouts(&layouts));
            (printed, errors.join().expect("it only runs rustc"))
        });
        Ok((printed.transpose()?, errors?, probed))
    };
    let is_its = |body: &Body| {
        each.files.contains(&body.file)
            && each.configuration.allows(&body.function.context.conditions)
    };
    let (mut printed, mut errors, mut probed) = attempt(Plain::InPlace)?;
    let has_twins = matches!(printed, Some(Err(_)))
        && (bodies.iter()).any(|body| !body.function.suspends.is_empty() && is_its(body));
    if has_twins {
        (printed, errors, probed) = attempt(Plain::Twin)?;
    }
    // A crate is called `crate` inside itself. A program may have the name of its library.
    let own = forbidden
        .iter()
        .filter_map(|it| it.strip_prefix(&each.name)?.strip_prefix("::"));
    let own = Vec::from_iter(own.map(str::to_owned));
    let root = each.files.first().copied();
    if let Some(root) = root.filter(|_| !forbidden.is_empty() && unit.compiled) {
        let paths = forbidden.iter().map(|it| it.replace("alloc::", "std::"));
        let paths = paths.chain(own.iter().map(|it| format!("crate::{it}")));
        let paths = Vec::from_iter(paths.filter(|it| syn::parse_str::<syn::Path>(it).is_ok()));
        let drafts = edits::drafts(project, bodies, Plain::InPlace, false);
        forbidden.extend(run.type_names(drafts, root, &paths)?);
    }
    forbidden.extend(own);
    let mut answer = Answer {
        version: run.version()?,
        probed: probed
            .into_iter()
            .filter(|&at| is_its(&bodies[at]))
            .collect(),
        errors: errors.0,
        broken: errors.1,
        forbidden,
        has_twins,
        ..Answer::default()
    };
    let Some(printed) = printed else {
        return Ok((answer, Vec::new()));
    };
    let printed = printed.map_err(|message| {
        anyhow!(
            "rustc builds `{}`, but not our copy of it with plain functions: {message}",
            each.name
        )
    })?;
    let exports = answer.add_layouts(&each.name, bodies, &printed, exported);
    // The machine of an annotated twin holds an `async` block that has no place either.
    let extent = Extent {
        start: (1, 0),
        end: (1, 0),
    };
    let nowhere = root
        .filter(|_| !has_twins)
        .map(|file| Place { file, extent });
    answer.strays = made::strays(bodies, &printed, nowhere);
    // A body under no `#[cfg]` is compiled for sure, so its dump must be there.
    let is_certain = |body: &&Body| {
        let function = body.function;
        is_its(body)
            && function.form == Form::Function
            && project.is_certain(body.file)
            && function.context.conditions.is_empty()
            && !function.context.in_macro
            && function.rewriters().next().is_none()
    };
    let exports = exports.and_then(|exports| match bodies.iter().find(is_certain) {
        Some(body) if answer.compiled.is_empty() => {
            Err(anyhow!("nothing about `{}`", body.function.name))
        }
        _ => Ok(exports),
    });
    Ok((answer, exports.map_err(|error| run.not_understood(error))?))
}

impl Answer {
    /// Finds the instances of each body, and returns the generic ones for later crates.
    fn add_layouts(
        &mut self,
        home: &str,
        bodies: &[Body],
        printed: &Printed,
        exported: &Exported,
    ) -> Result<Vec<Export>> {
        let mut by_ending: HashMap<_, Vec<_>> = HashMap::new();
        for sized in &printed.sizes.coroutines {
            by_ending
                .entry(ending(&sized.name))
                .or_default()
                .push(sized);
        }
        let named = |coroutine: &Coroutine, fits: &dyn Fn(&str, &str) -> bool| -> Vec<&Sized> {
            let all = by_ending
                .get(&ending(&coroutine.name))
                .into_iter()
                .flatten();
            all.copied()
                .filter(|sized| fits(&sized.name, &coroutine.name))
                .collect()
        };
        let instances =
            |outer: &Coroutine, inner: &Coroutine, fits: &dyn Fn(&str, &str) -> bool| {
                let layouts = |coroutine| {
                    let all = named(coroutine, fits).into_iter();
                    all.filter_map(|sized| layout::join(coroutine, sized, &printed.sizes))
                        .collect::<Vec<_>>()
                };
                let inners = (outer.name != inner.name).then(|| layouts(inner));
                let all = layouts(outer).into_iter();
                all.filter_map(|layout| instance(layout, inners.as_deref()))
                    .collect::<Vec<_>>()
            };

        let mut exports = Vec::new();
        let mut made = Vec::from_iter(made::by_body(bodies, &printed.coroutines));
        made.sort_by_key(|&(body, _)| body);
        for (body, made) in made {
            let function = bodies[body].function;
            let generics = &function.context.generics;
            let mut outer = printed.coroutines[made.outer].clone();
            let arguments = function
                .closure_arguments()
                .map(|it| it.pat.to_token_stream().to_string());
            outer.closure_arguments = arguments.map(|it| it.replace("mut ", "")).collect();
            let (outer, inner) = (&outer, &printed.coroutines[made.inner]);
            let inner = if made.inner == made.outer {
                outer
            } else {
                inner
            };
            let fits =
                |instance: &str, generic: &str| types::is_instance(instance, generic, generics);
            let mut found = instances(outer, inner, &fits);
            if !generics.is_empty() {
                exports.push(Export {
                    body,
                    home: home.to_owned(),
                    outer: outer.clone(),
                    inner: inner.clone(),
                });
            } else if found.is_empty()
                && (function.form == Form::Function || !named(outer, &fits).is_empty())
            {
                return Err(anyhow!(
                    "no sizes that fit the states of `{}`",
                    function.name
                ));
            } else if function.form == Form::Function
                && found.iter().any(|it| it.bytes != found[0].bytes)
            {
                // Two functions of one name in two blocks of one function are printed alike.
                found.clear();
            }
            self.compiled
                .push((body, layout::written(inner, &printed.sizes, generics)));
            self.instances
                .extend(found.into_iter().map(|it| (body, it)));
        }

        // Another crate prints a function under the path that it is exported by.
        for export in &exported.0 {
            let generics = &bodies[export.body].function.context.generics;
            let prefix = format!("{}::", export.home);
            let short = types::short(&export.outer.name);
            let is_unique = (exported.0.iter())
                .all(|it| it.body == export.body || types::short(&it.outer.name) != short);
            let fits = |instance: &str, generic: &str| {
                let path = instance
                    .trim_start_matches("{async fn body of ")
                    .trim_start_matches('<');
                let is_exported = path.starts_with(&prefix)
                    && (types::is_instance(&instance.replace(&prefix, ""), generic, generics)
                        || is_unique
                            && types::is_instance(
                                &types::short(instance),
                                &types::short(generic),
                                generics,
                            ));
                is_exported || instance == generic && instance.contains('@')
            };
            let found = instances(&export.outer, &export.inner, &fits);
            self.instances
                .extend(found.into_iter().map(|it| (export.body, it)));
        }
        Ok(exports)
    }
}

/// `inners` are the layouts of the block that an attribute has put the body in.
fn instance(outer: Layout, inners: Option<&[Layout]>) -> Option<Instance> {
    let (name, bytes) = (outer.name.replace(TWIN_SUFFIX, ""), outer.bytes);
    let layout = match inners {
        None => outer,
        Some([only]) => only.clone(),
        // Every instance of a block has the same name, so its size has to tell.
        Some(several) => {
            let mut fields = outer.states.iter().flat_map(|state| &state.fields);
            let held = fields.find(|field| several.iter().any(|it| it.name == field.ty))?;
            several
                .iter()
                .find(|it| Some(it.bytes) == held.bytes)?
                .clone()
        }
    };
    Some(Instance {
        name,
        bytes,
        layout,
    })
}

/// What all instances of a coroutine have in common: the function's name, or the block's place.
fn ending(name: &str) -> String {
    let inside = name.strip_prefix('{').and_then(|it| it.strip_suffix('}'));
    let text = Shape::of(inside.unwrap_or(name)).text;
    text.rsplit("::")
        .next()
        .unwrap_or_default()
        .replace("async fn body of ", "")
        .replace("<>", "")
}
