//! A program written against every public item of the three small crates, as released. It only has
//! to compile.
//!
//! Struct literals and matches are exhaustive, since a new field or variant would break such a
//! program too.

use std::{
    collections::BTreeMap,
    error::Error,
    fmt::{Debug, Display},
    hash::Hash,
    io,
    net::SocketAddr,
    ops::Deref,
    path::{Path, PathBuf},
    str::FromStr,
    time::Duration,
};

use jiff::Timestamp;
use serde::{Serialize, de::DeserializeOwned};
use serde_json::Value;

/// Each function has its signature.
macro_rules! signatures {
    ($($function:expr => $signature:ty;)+) => { $(const _: $signature = $function;)+ };
}

/// Each type has its traits, and can cross threads.
macro_rules! traits {
    ($($type:ty: [$($bounds:tt)*];)+) => {$(
        const _: () = {
            const fn has<T: Send + Sync + $($bounds)*>() {}
            has::<$type>();
        };
    )+};
}

/// Each struct has these public fields and no others.
macro_rules! fields {
    ($($struct:ident { $($field:ident: $type:ty),+ $(,)? })+) => {$(
        const _: fn($struct) = |value| {
            let $struct { $($field),+ } = value;
            $(let _: $type = $field;)+
        };
    )+};
}

mod keys {
    use storelink_keys::*;

    use super::*;

    signatures! {
        MAX_ID_LEN => usize;
        checked_id => fn(&str) -> Result<&str, InvalidId>;
        InvalidId => InvalidId;
        SourceError => fn(String) -> SourceError;
        KeyFile => fn(PathBuf) -> KeyFile;
        Keys::new => fn() -> BTreeMap<StoreId, StoreKey>;
        StoreId::as_str => fn(&StoreId) -> &str;
        StoreKey::new => fn(&str) -> Option<StoreKey>;
        StoreKey::fingerprint => fn(&StoreKey) -> &str;
        StoreKey::expose => fn(&StoreKey) -> &str;
        StoreKey::may_be_in => fn(&StoreKey, &str) -> bool;
        StoreKey::is_distinctive => fn(&StoreKey) -> bool;
        StoreKey::redact => fn(&StoreKey, &str) -> String;
        KeyRing::open => fn(Vault) -> Result<KeyRing, SourceError>;
        KeyRing::untried => fn(&KeyRing, &Wanted, &[Credential]) -> Option<Credential>;
        KeyRing::current => fn(&KeyRing, &StoreId) -> Option<Credential>;
        KeyRing::accepted => fn(&KeyRing, &Credential);
        KeyRing::refused => fn(&KeyRing, &Credential);
        KeyRing::problem => fn(&KeyRing) -> Option<SourceError>;
        KeyRing::redact => fn(&KeyRing, &str) -> String;
        KeyRing::redact_distinctive => fn(&KeyRing, &str) -> String;
    }
    traits! {
        StoreKey: [Clone + PartialEq + Display + Debug];
        StoreId: [Debug + Clone + Ord + Hash + Display + Serialize + DeserializeOwned];
        StoreId: [schemars::JsonSchema + FromStr<Err = InvalidId> + TryFrom<String>];
        InvalidId: [Copy + Eq + Error];
        SourceError: [Clone + Eq + Error];
        KeyFile: [Debug + Clone + KeySource];
        Wanted: [Debug + Clone];
        Credential: [Debug + Clone + PartialEq];
        KeyRing: [];
    }
    fields! { Credential { store: StoreId, key: StoreKey } }

    struct Vault;

    impl KeySource for Vault {
        fn read(&self) -> Result<Keys, SourceError> {
            Ok(Keys::new())
        }
    }

    async fn _uses(ring: KeyRing, wanted: Wanted) {
        let _: Vec<StoreId> = ring.stores().await;
        let _: Option<Credential> = ring.first(&wanted).await;
        let () = ring.reload_unless_read_since(tokio::time::Instant::now()).await;
        let _: Option<StoreId> = match wanted {
            Wanted::Store(store) => Some(store),
            Wanted::Any(preferred) => preferred,
        };
    }
}

mod observability {
    use storelink_observability::*;
    use tracing_subscriber::{filter::Targets, layer::SubscriberExt};

    use super::*;

    type Failure = Box<dyn Error + Send + Sync>;
    type IsTool = fn(&str) -> bool;

    signatures! {
        AUDIT_LOGGER => &str;
        TECHNICAL_LOGGER => &str;
        AuditRecord::emit => fn(&AuditRecord);
        TraceContext::continuing => fn(Option<&str>) -> TraceContext;
        TraceContext::trace_id => fn(&TraceContext) -> String;
        TraceContext::span_id => fn(&TraceContext) -> String;
        TraceContext::traceparent => fn(&TraceContext) -> String;
        call_span => fn(&TraceContext, Option<&str>, &str, &str) -> tracing::Span;
        start_span_export => fn(&str, &Identity, IsTool) -> Result<(), Failure>;
        export_span => fn(&TraceContext, &'static str, Duration, Option<&'static str>);
        flush_spans => fn(Duration);
        Sink::open => fn(Option<&Path>) -> io::Result<Sink>;
    }
    traits! {
        AuditRecord: [Debug + Clone + Serialize];
        TraceContext: [Debug + Copy + Eq];
        Leg: [Debug + Copy + Eq + Serialize];
        Link: [Debug + Clone + Serialize];
        ErrorReport: [Debug + Clone + Serialize];
        Attempt: [Debug + Serialize];
        Event: [Debug + Serialize];
        Identity: [Debug + Clone + Serialize];
        Sink: [Debug];
    }
    fields! {
        AuditRecord {
            time: Timestamp, step_number: Option<i64>, trace_id: String, caller: String, action: String,
            reason: Option<String>, outcome: String, store_id: Option<String>, sku: Option<String>,
            reference: Option<String>, message: String,
        }
        TraceContext { trace: u128, span: u64, parent: Option<u64>, sampled: bool }
        Link { kind: String, message: String }
        ErrorReport { root: Link, wrapped_by: Vec<String>, chain: Vec<Link>, stack: Vec<String> }
        Attempt {
            leg: Leg, method: &str, path: &str, query: Option<&str>, status: Option<u16>, latency_ms: f64,
            attempt: u32, key_fingerprint: &str, problem: Option<String>,
        }
        Identity { name: &'static str, version: &'static str, project: Option<String> }
    }

    fn _uses(event: Event<'_>, [technical, audit]: [Sink; 2], identity: Identity) {
        event.emit();
        match event {
            Event::CallStarted { arguments } => _ = Value::is_null(arguments),
            Event::CallFinished { duration_ms } => _ = f64::abs(duration_ms),
            Event::CallFailed { code, duration_ms, leg, error } => {
                let _: (&str, f64, Leg, ErrorReport) = (code, duration_ms, leg, error);
            }
            Event::PartFailed { code, leg: Leg::Agent | Leg::StoreLink, error } => {
                let _: (&str, ErrorReport) = (code, error);
            }
            Event::Attempt(Attempt { .. }) => {}
            Event::KeyRotation { store_id, refused_key, next_key } => {
                let _: [&str; 3] = [store_id, refused_key, next_key];
            }
        }
        let _ = tracing_subscriber::registry()
            .with(technical_layer(technical, identity, Targets::new()))
            .with(audit_layer(audit));
    }
}

mod mock {
    use storelink_mock::*;

    use super::*;

    type Text = &'static str;
    type Sales = Vec<(Timestamp, u32)>;

    signatures! {
        [BUTTER, MADETA, KEY_HEADER] => [&str; 3];
        MockStoreLink::builder => fn() -> Builder;
        MockStoreLink::url => fn(&MockStoreLink) -> String;
        MockStoreLink::address => fn(&MockStoreLink) -> SocketAddr;
        MockStoreLink::control => fn(&MockStoreLink) -> Control;
        Builder::bind => fn(Builder, ([u8; 4], u16)) -> Builder;
        Builder::seed => fn(Builder, u64) -> Builder;
        Builder::keys_file => fn(Builder, Text) -> Builder;
        Builder::sales_file => fn(Builder, Text) -> Builder;
        Builder::sales_timezone => fn(Builder, Text) -> Builder;
        Builder::latency => fn(Builder, Duration) -> Builder;
        Builder::page_size => fn(Builder, usize) -> Builder;
        Builder::dialect => fn(Builder, Dialect) -> Builder;
        Builder::history_limit => fn(Builder, HistoryLimit) -> Builder;
        Builder::honour_idempotency_key => fn(Builder, bool) -> Builder;
        Builder::order_speed => fn(Builder, u32) -> Builder;
        Builder::journal_capacity => fn(Builder, usize) -> Builder;
        Control::assortment_csv => fn(&Control) -> String;
        Control::set_on_hand => fn(&Control, &str, &str, f64);
        Control::set_on_hand_as_of => fn(&Control, &str, &str, f64, Timestamp);
        Control::set_sales => fn(&Control, &str, &str, Sales);
        Control::add_sales => fn(&Control, &str, &str, Sales);
        Control::clear_sales => fn(&Control, &str, &str);
        Control::set_carried => fn(&Control, &str, &str, bool);
        Control::set_sku => fn(&Control, &str, Value);
        Control::set_supplier => fn(&Control, &str, Value);
        Control::set_store => fn(&Control, &str, Value);
        Control::keys => fn(&Control) -> BTreeMap<String, String>;
        Control::key => fn(&Control, &str) -> Option<String>;
        Control::write_keys_file => fn(&Control, Text) -> io::Result<()>;
        Control::rotate_key => fn(&Control, &str) -> String;
        Control::rotate => fn(&Control, Rotation) -> io::Result<()>;
        Control::revoke_key => fn(&Control, &str);
        Control::accept_key => fn(&Control, &str, Text);
        Control::reset => fn(&Control);
        Control::sales_shift_weeks => fn(&Control) -> Option<i64>;
        Control::stub => fn(&Control, Stub);
        Control::clear_stubs => fn(&Control);
        Control::set_latency => fn(&Control, Duration);
        Control::set_page_size => fn(&Control, usize);
        Control::set_history_limit => fn(&Control, HistoryLimit);
        Control::journal => fn(&Control) -> Vec<Request>;
        Control::requests => fn(&Control, Match) -> Vec<Request>;
        Control::count => fn(&Control, Match) -> usize;
        Control::check_count => fn(&Control, Match, usize) -> anyhow::Result<()>;
        Control::assert_count => fn(&Control, Match, usize);
        Control::totals => fn(&Control) -> Totals;
        Control::peak_in_flight => fn(&Control) -> usize;
        Control::clear_journal => fn(&Control);
        Control::orders => fn(&Control) -> Vec<Order>;
        Control::set_order_status => fn(&Control, &str, &str) -> anyhow::Result<()>;
        Control::set_expected_delivery => fn(&Control, &str, Timestamp) -> anyhow::Result<()>;
        Rotation::of => fn(Text) -> Rotation;
        Rotation::all => fn() -> Rotation;
        [Rotation::to, Rotation::keys_file] => [fn(Rotation, Text) -> Rotation; 2];
        Rotation::on_request => fn(Rotation, u64) -> Rotation;
        Rotation::leave_file => fn(Rotation) -> Rotation;
        [Rotation::file_delay, Rotation::switch_delay] => [fn(Rotation, Duration) -> Rotation; 2];
        [Match::any, Match::inventory, Match::pos] => [fn() -> Match; 3];
        [Match::place_order, Match::order_status] => [fn() -> Match; 2];
        [Match::get, Match::post] => [fn(Text) -> Match; 2];
        [Match::method, Match::path, Match::store] => [fn(Match, Text) -> Match; 3];
        Match::query => fn(Match, Text, Text) -> Match;
        Match::matches => fn(&Match, &Request) -> bool;
        Stub::on => fn(Match) -> Stub;
        [Stub::status, Stub::accept_then_status] => [fn(Stub, u16) -> Stub; 2];
        Stub::header => fn(Stub, Text, Text) -> Stub;
        Stub::json => fn(Stub, Value) -> Stub;
        Stub::body => fn(Stub, Text) -> Stub;
        [Stub::delay, Stub::accept_then_delay] => [fn(Stub, Duration) -> Stub; 2];
        [Stub::drop_connection, Stub::accept] => [fn(Stub) -> Stub; 2];
        [Stub::accept_then_drop, Stub::accept_then_garbage] => [fn(Stub) -> Stub; 2];
        Stub::times => fn(Stub, u64) -> Stub;
        Stub::probability => fn(Stub, f64) -> Stub;
    }
    traits! {
        MockStoreLink: [Debug + Deref<Target = Control>];
        Builder: [Clone + Debug];
        Control: [Clone];
        Dialect: [Copy + Debug + Default + PartialEq + Serialize + DeserializeOwned + clap::ValueEnum];
        HistoryLimit: [Copy + Debug + Default + PartialEq + Serialize + DeserializeOwned];
        Request: [Clone + Debug + Display + Serialize];
        Totals: [Clone + Debug + Default + Serialize];
        Order: [Clone + Debug + PartialEq + Serialize];
        Rotation: [Clone + Debug + Default + DeserializeOwned];
        Match: [Clone + Debug + Default + Display + DeserializeOwned];
        Stub: [Clone + Debug + Default + DeserializeOwned];
        cli::Args: [Debug + clap::Parser];
    }
    fields! {
        Request {
            method: String, path: String, query: BTreeMap<String, String>, headers: BTreeMap<String, String>,
            body: String, key: Option<String>, store_id: Option<String>, status: Option<u16>,
            arrived_at: Timestamp,
        }
        Totals { requests: u64, posts: u64, by_status: BTreeMap<u16, u64>, peak_in_flight: usize }
        Order {
            order_id: String, store_id: String, sku: String, quantity: u64, idempotency_key: Option<String>,
            status: String, created_at: Timestamp, expected_delivery: Option<String>,
        }
    }

    async fn _uses(args: cli::Args, dialect: Dialect, limit: HistoryLimit) {
        let _: io::Result<MockStoreLink> = MockStoreLink::start().await;
        let _: io::Result<MockStoreLink> = MockStoreLink::builder().start().await;
        let _: anyhow::Result<()> = cli::run(args).await;
        let (Dialect::Assumed | Dialect::Reshaped) = dialect;
        let (HistoryLimit::None
        | HistoryLimit::RefuseBeyondDays(0_u32..)
        | HistoryLimit::ClampToDays(0_u32..)
        | HistoryLimit::CapRows(0_usize..)) = limit;
    }
}
