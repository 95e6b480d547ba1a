//! Completing an argument as it is typed. It is traced, but a keystroke is no step of the audit
//! trail.

use rmcp::{
    ErrorData,
    model::{CompleteRequestParams, CompleteResult, CompletionInfo},
};
use serde_json::json;

use super::{Gateway, Rpc, parameter::Parameter};
use crate::{
    domain::{caller::Caller, text::plain},
    service::Intent,
};

const MAX_TYPED_CHARS: usize = 200;

impl Gateway {
    /// What is unknown, or not on offer to the caller, has no completions.
    pub(super) async fn suggest(
        &self,
        request: CompleteRequestParams,
        rpc: &Rpc,
    ) -> Result<CompleteResult, ErrorData> {
        let context = self.begin(rpc, "complete")?;
        let Some(parameter) = self.parameter(&request, &context.caller) else {
            return Ok(CompleteResult::default());
        };
        let typed = plain(&request.argument.value, MAX_TYPED_CHARS);
        let intent = Intent {
            arguments: json!({parameter.name: typed}),
            ..Intent::to("complete an argument")
        };
        let catalog = self.use_cases.catalog.clone();
        let found = self.use_cases.requests.perform(context, intent, async move |context| {
            Ok(context
                .unless_cancelled((parameter.complete)(&catalog, &context, &typed))
                .await
                .unwrap_or_default())
        });
        let mut values = found.await.unwrap_or_default();
        let total = values.len();
        values.truncate(CompletionInfo::MAX_VALUES);
        let completion = CompletionInfo::with_pagination(
            values,
            total.try_into().ok(),
            total > CompletionInfo::MAX_VALUES,
        );
        completion.map(CompleteResult::new).map_err(|why| ErrorData::internal_error(why, None))
    }

    fn parameter(
        &self,
        request: &CompleteRequestParams,
        caller: &Caller,
    ) -> Option<&'static Parameter> {
        let name = request.r#ref.as_prompt_name();
        let uri = request.r#ref.as_resource_uri();
        let prompts = self.prompts(caller).filter(|prompt| name == Some(prompt.name));
        let templates = self.resources(caller).filter(|resource| uri == Some(resource.uri));
        (prompts
            .flat_map(|prompt| prompt.parameters())
            .chain(templates.flat_map(|resource| resource.parameters)))
        .find(|parameter| parameter.name == request.argument.name)
    }
}
