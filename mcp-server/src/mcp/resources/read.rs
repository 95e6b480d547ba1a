//! One read, from its URI to its contents or its protocol error.

use rmcp::{
    ErrorData,
    model::{CacheScope, ReadResourceResult, ResourceContents},
};
use serde_json::{Value, json};

use super::{Page, Resource};
use crate::{
    domain::{
        error::{Code, Error, Result},
        text::plain,
    },
    mcp::{
        Gateway, Rpc,
        dispatch::UNSTORED,
        fit,
        parameter::{Given, SKU, STORE_ID},
    },
    service::{Intent, RequestContext},
};

const QUOTED_URI_CHARS: usize = 200;

impl Gateway {
    /// A failure is a protocol error, because a resource's result has no place for one.
    pub(in crate::mcp) async fn read(
        &self,
        uri: &str,
        rpc: &Rpc,
    ) -> Result<ReadResourceResult, ErrorData> {
        let context = self.begin(rpc, "read_resource")?;
        let quoted = plain(uri, QUOTED_URI_CHARS);
        let found =
            self.enabled_resources().find_map(|resource| Some((resource, resource.matching(uri)?)));
        let intent = Intent {
            store_id: found.as_ref().and_then(|(_, given)| given.get(&STORE_ID).ok()),
            sku: found.as_ref().and_then(|(_, given)| given.get(&SKU).ok()),
            arguments: json!({"uri": quoted}),
            ..Intent::to(found.as_ref().map_or("read a resource", |(resource, _)| resource.intent))
        };
        let gateway = self.clone();
        let trace_id = context.trace_id();
        let performed =
            self.use_cases.requests.perform(context.clone(), intent, async move |context| {
                let unknown =
                    || Error::new(Code::NotFound, format!("There is no resource {quoted}."));
                let (resource, given) = found.ok_or_else(unknown)?;
                Ok((resource, gateway.page(resource, &context, &given).await?))
            });
        let (resource, mut page) =
            performed.await.map_err(|error| refusal(&error, uri, &trace_id))?;
        page.warnings.extend(context.step_is_unstored().then(|| UNSTORED.into()));
        let contents =
            ResourceContents::text(render(page, uri), uri).with_mime_type(resource.mime_type);
        Ok(ReadResourceResult::new(vec![contents])
            .with_ttl_ms(resource.ttl_ms)
            .with_cache_scope(CacheScope::Private))
    }

    async fn page(
        &self,
        resource: &Resource,
        context: &RequestContext,
        given: &Given,
    ) -> Result<Page> {
        context.caller.require_any(resource.scopes)?;
        resource
            .parameters
            .iter()
            .try_for_each(|parameter| given.check(parameter, &self.use_cases.catalog, context))?;
        context.unless_cancelled((resource.read)(self, context, given)).await
    }
}

fn render(Page { body, next_cursor, warnings }: Page, uri: &str) -> String {
    let mut members = match body {
        Value::Object(members) => members,
        other => return other.as_str().unwrap_or_default().into(),
    };
    let path = uri.split('?').next().unwrap_or(uri);
    members.extend(
        next_cursor.map(|cursor| ("next_uri".into(), format!("{path}?cursor={cursor}").into())),
    );
    members.extend((!warnings.is_empty()).then(|| ("warnings".into(), warnings.into())));
    fit::page(members)
}

fn refusal(error: &Error, uri: &str, trace_id: &str) -> ErrorData {
    let text = fit::message(format!("{} (trace id {trace_id})", error.for_agent()));
    let data = Some(json!({"uri": uri, "code": error.code().as_str()}));
    match error.code() {
        Code::NotFound | Code::NotCarried | Code::StoreNotAvailable | Code::NoAssortment => {
            ErrorData::resource_not_found(text, data)
        }
        Code::InvalidArguments | Code::Forbidden => ErrorData::invalid_params(text, data),
        _ => ErrorData::internal_error(text, data),
    }
}
