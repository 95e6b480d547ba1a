//! One file a resource, and one line here to register it. A read is traced and audited as a tool
//! call is.

mod daily_sales;
mod help;
mod open_orders;
mod read;
mod stock;
mod stores;
mod supplier;

use futures::future::BoxFuture;
use percent_encoding::percent_decode_str;
use rmcp::model;
use serde_json::Value;

use super::{
    Gateway, Toolset,
    parameter::{Given, Parameter},
};
use crate::{
    domain::{
        caller::{Caller, Scope},
        error::Result,
    },
    service::RequestContext,
};

const JSON: &str = "application/json";
const CURSOR: &str = "cursor";

static ALL: [Resource; 6] = [
    stores::RESOURCE,
    open_orders::RESOURCE,
    help::RESOURCE,
    stock::RESOURCE,
    daily_sales::RESOURCE,
    supplier::RESOURCE,
];

/// A fixed URI or, if it has parameters, a template.
pub struct Resource {
    /// Each `{name}` is a whole segment, and one of `parameters`.
    pub uri: &'static str,
    pub parameters: &'static [Parameter],
    name: &'static str,
    title: &'static str,
    description: &'static str,
    mime_type: &'static str,
    /// For the audit step of a failure. It follows "Tried to", and the product and store are added.
    intent: &'static str,
    /// `None` if it is always on.
    toolset: Option<Toolset>,
    /// It is offered to a caller with any of these.
    scopes: &'static [Scope],
    /// How long a client may keep it.
    ttl_ms: u64,
    read: for<'a> fn(&'a Gateway, &'a RequestContext, &'a Given) -> BoxFuture<'a, Result<Page>>,
}

struct Page {
    /// A JSON object, or a string that is served as it is.
    body: Value,
    next_cursor: Option<String>,
    warnings: Vec<String>,
}

impl Page {
    fn new(body: Value) -> Self {
        Self { body, next_cursor: None, warnings: Vec::new() }
    }
}

impl Resource {
    /// Its entry in `resources/list`. `None` for a template.
    pub fn fixed(&self) -> Option<model::Resource> {
        let resource = model::Resource::new(self.uri, self.name).with_title(self.title);
        self.parameters
            .is_empty()
            .then(|| resource.with_description(self.description).with_mime_type(self.mime_type))
    }

    /// Its entry in `resources/templates/list`. `None` for a fixed URI.
    pub fn template(&self) -> Option<model::ResourceTemplate> {
        let template = model::ResourceTemplate::new(self.uri, self.name).with_title(self.title);
        (!self.parameters.is_empty())
            .then(|| template.with_description(self.description).with_mime_type(self.mime_type))
    }

    /// The values in `uri`, if it is this resource's.
    fn matching(&self, uri: &str) -> Option<Given> {
        let (path, cursor) = uri.split_once("?cursor=").unwrap_or((uri, ""));
        let mut given = Given::default();
        let mut segments = path.split('/');
        for pattern in self.uri.split('/') {
            let segment = segments.next()?;
            match pattern.strip_prefix('{').and_then(|name| name.strip_suffix('}')) {
                Some(name) => given.add(name, &percent_decode_str(segment).decode_utf8().ok()?),
                None => (segment == pattern).then_some(())?,
            }
        }
        given.add(CURSOR, cursor);
        (segments.next().is_none() && !path.contains(['?', '#'])).then_some(given)
    }
}

impl Gateway {
    /// Those to list for the caller: their toolset is on, and the caller has one of their scopes.
    pub(super) fn resources(&self, caller: &Caller) -> impl Iterator<Item = &'static Resource> {
        self.enabled_resources().filter(|resource| caller.has_any(resource.scopes))
    }

    fn enabled_resources(&self) -> impl Iterator<Item = &'static Resource> {
        ALL.iter().filter(|resource| {
            resource.toolset.is_none_or(|toolset| self.toolsets.contains(&toolset))
        })
    }
}
