use serde_json::Value;

/// The JSON-RPC response to a tool call.
#[derive(Debug, Clone)]
pub struct Answer(pub Value);

impl Answer {
    pub fn is_error(&self) -> bool {
        self.0["result"]["isError"] == true
    }

    #[track_caller]
    pub fn text(&self) -> &str {
        self.0["result"]["content"][0]["text"]
            .as_str()
            .unwrap_or_else(|| panic!("no text in {:#}", self.0))
    }

    /// The structured result. The call must have succeeded.
    #[track_caller]
    pub fn ok(&self) -> Value {
        assert!(
            !self.is_error() && self.0["result"]["structuredContent"].is_object(),
            "{:#}",
            self.0
        );
        self.0["result"]["structuredContent"].clone()
    }

    /// The text of a failure, which must have this code, a trace id and nothing structured.
    #[track_caller]
    pub fn err(&self, code: &str) -> String {
        assert!(
            self.is_error() && self.0["result"].get("structuredContent").is_none(),
            "{:#}",
            self.0
        );
        assert!(self.text().starts_with(&format!("{code}: ")), "wanted {code}: {}", self.text());
        assert_eq!(self.trace_id().len(), 32);
        self.text().into()
    }

    #[track_caller]
    pub fn trace_id(&self) -> &str {
        self.text().rsplit_once("(trace id ").expect("a trace id").1.trim_end_matches(')')
    }
}
