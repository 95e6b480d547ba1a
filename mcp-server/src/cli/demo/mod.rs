//! `demo`: the buyer's job end to end, with nothing to set up and nothing real to touch.

mod answers;
mod stage;
mod story;

use anyhow::Context;
use stage::Stage;
use story::Story;

use super::{
    audit,
    context::{CommandContext, Needs},
    screen::Screen,
    trace, web,
};
use crate::{
    app::{self, App},
    config::Flags,
    service::StepFilter,
};

const BUYER: &str = "dairy-buyer";

const EXAMPLES: &str = "\
Examples:
  storelink-mcp demo
  storelink-mcp demo --web --port 8080

It ignores every setting but --port, and keeps its keys, ledger and traces in a temporary folder.";

#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// Afterwards, serve the buyer's pages over this run's ledger until Ctrl-C, on a free port or --port
    #[arg(long)]
    web: bool,
}

pub async fn run(args: Args, port: Option<u16>) -> anyhow::Result<()> {
    let mut screen = Screen::new();
    screen.heading("storelink-mcp: an agent does a grocery buyer's job")?;
    screen.paragraph(
        "A scripted agent talks MCP to the real gateway, in front of a mock StoreLink. Each ✓ is checked against \
         the mock's own records as the demo runs.",
    )?;
    screen.flush()?;
    let mut stage = Stage::start().await?;
    let told = tell(&stage, &mut screen, args.web).await;
    stage.hang_up().await?;
    if let Some(waiting) = told? {
        return serve_pages(&stage, &mut screen, &waiting, port).await;
    }
    screen.heading("Next")?;
    screen.line("  storelink-mcp demo --web      The buyer's pages, filled by this story")?;
    screen.line("  storelink-mcp serve --mock    The same gateway, for your own MCP host")?;
    Ok(screen.flush()?)
}

/// With `leave_work`, returns what now waits for the buyer.
async fn tell(
    stage: &Stage,
    screen: &mut Screen,
    leave_work: bool,
) -> anyhow::Result<Option<String>> {
    let mut story = Story { stage, screen };
    let first_order = story.butter().await?;
    let buyer = CommandContext::with(stage.config(Flags::default())?, BUYER, Needs::StoreLink)?;
    story.rotation().await?;
    let newest = StepFilter { newest_first: true, ..StepFilter::default() };
    let rotated = buyer.service.steps(&buyer.person, newest, None, 1).await?.steps.pop();
    let rotated = rotated.context("the call that met the rotation left no audit step")?;
    story.unknown_store().await?;
    story.repeats(&buyer, &first_order).await?;
    story.lost_reply(&buyer).await?;
    story.scan_and_plan().await?;
    story.books_agree(&buyer).await?;

    story.screen.heading("For the buyer, next morning: storelink-mcp audit")?;
    audit::print_steps(&buyer, story.screen, StepFilter::default()).await?;
    let id = rotated.trace_id.get(..8).unwrap_or(&rotated.trace_id);
    story.screen.heading(&format!(
        "For the engineer, the call that met the rotation: storelink-mcp trace {id}"
    ))?;
    trace::print_from_file(story.screen, id, &stage.folder().trace())?;
    buyer.service.stop().await;
    Ok(if leave_work { Some(story.leave_work().await?) } else { None })
}

async fn serve_pages(
    stage: &Stage,
    screen: &mut Screen,
    waiting: &str,
    port: Option<u16>,
) -> anyhow::Result<()> {
    let shutdown = app::shutdown_signal()?;
    let assortment = stage.folder().assortment();
    std::fs::write(&assortment, stage.mock.assortment_csv())?;
    let flags =
        Flags { assortment_file: Some(assortment), port: port.or(Some(0)), ..Flags::default() };
    let app = App::new(stage.config(flags)?)?;
    screen.heading("Your turn: the buyer's pages")?;
    screen.paragraph(&format!("{waiting} This link signs you in once. Ctrl-C ends the demo."))?;
    screen.gap()?;
    screen.flush()?;
    web::serve_local(&app, BUYER, shutdown).await
}
