//! The resource that explains the figures, statuses and errors to an agent.

use futures::FutureExt;
use strum::VariantArray;

use super::{Page, Resource};
use crate::{
    domain::caller::Scope,
    mcp::{Gateway, tools},
    service::RequestContext,
};

/// On in every toolset, and for a caller with any scope.
pub const RESOURCE: Resource = Resource {
    uri: "storelink://help",
    parameters: &[],
    name: "help",
    title: "Help",
    description: "What the figures, statuses and errors mean, and what you can use here.",
    mime_type: "text/markdown",
    intent: "read the help page",
    toolset: None,
    scopes: Scope::VARIANTS,
    ttl_ms: 300_000,
    read: |gateway, context, _| std::future::ready(Ok(read(gateway, context))).boxed(),
};

fn read(gateway: &Gateway, context: &RequestContext) -> Page {
    gateway.use_cases.catalog.note_help_was_read(context);
    let caller = &context.caller;
    let entry = |name: &str, words: &str| format!("- `{name}`: {words}\n");
    let tools = tools::ALL.iter().filter(|tool| gateway.offers(tool, caller));
    let sections: [(_, String); 3] = [
        ("tools", tools.map(|tool| entry(tool.about.name, tool.about.title)).collect()),
        (
            "resources",
            gateway.resources(caller).map(|resource| entry(resource.uri, resource.title)).collect(),
        ),
        (
            "prompts",
            gateway.prompts(caller).map(|prompt| entry(prompt.name, prompt.description)).collect(),
        ),
    ];
    let sections = sections.into_iter().filter(|(_, entries)| !entries.is_empty());
    let offered: String =
        sections.map(|(kind, entries)| format!("\n## Your {kind}\n{entries}")).collect();
    Page::new([include_str!("help.md"), &offered].concat().into())
}
