//! What is ordered, and who races whom for it.

use std::ops::Range;

use fastrand::Rng;
use futures::future::join_all;

use super::{
    agents::{Agents, Request},
    buyers::Buyers,
    diary::{Heard, Line},
};

/// The policy holds a larger order.
pub const MAX_UNITS: u64 = 500;
const STORES: usize = 60;
/// How often the buyers come back to a job. What waits after that is left waiting.
const REVIEWS: usize = 2;

/// All the requests for some shelves, which no other job orders for.
pub struct Job {
    first: Vec<Request>,
    /// Asked for once the buyers have seen the first.
    later: Vec<Request>,
    /// Whether the buyers resolve its unconfirmed orders. They always review the held ones.
    resolved: bool,
    seed: u64,
}

impl Job {
    /// Jobs with one line for each of `numbers`, and no two lines alike.
    pub fn deal(mut numbers: Range<usize>, dice: &mut Rng) -> Vec<Self> {
        let mut jobs = Vec::new();
        while !numbers.is_empty() {
            let shelf = numbers.start;
            let small = dice.u64(1..MAX_UNITS - 2);
            let large = MAX_UNITS + small;
            let kind = dice.usize(..10);
            let mut requests = match kind {
                // Three race to go straight out. The losers are held.
                0 => rivals(shelf, &[small, small + 1, small + 2]),
                // Both are held, and then their approvals race.
                1 => rivals(shelf, &[large, large + 1]),
                // The second tries to get round a decline, or comes on top of an approval.
                2 => rivals(shelf, &[large, small]),
                // A plan, whose first line has a rival.
                3 => vec![plan(numbers.clone(), small, dice), vec![line(shelf, small + 1)]],
                4 => vec![plan(numbers.clone(), small, dice)],
                _ => rivals(shelf, &[small]),
            };
            for lines in &mut requests {
                lines.truncate(numbers.len());
                numbers.start += lines.len();
            }
            requests.retain(|lines| !lines.is_empty());
            let keyed = requests.into_iter().enumerate().map(|(index, lines)| Request {
                lines,
                key: dice.bool().then(|| format!("job-{shelf}-{index}")),
            });
            let mut first: Vec<_> = keyed.collect();
            let later = if kind == 2 { first.split_off(1) } else { Vec::new() };
            jobs.push(Self { first, later, resolved: dice.usize(..3) == 0, seed: dice.u64(..) });
        }
        jobs
    }

    /// Every line that it asks for.
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.first.iter().chain(&self.later).flat_map(|request| &request.lines)
    }

    /// Two agents race with each request, and a third asks afterwards. Then buyers race over
    /// whatever waits for a person, while an agent asks yet again.
    ///
    /// Each stage ends before the next begins. So when a buyer looks for an unconfirmed order in
    /// StoreLink, nobody is still sending it, and what she finds stays true.
    pub async fn pursue(&self, agents: &Agents<'_>, buyers: &Buyers<'_>) {
        let mut dice = Rng::with_seed(self.seed);
        let mut requests: Vec<_> = self.first.iter().collect();
        tokio::join!(ask(agents, &requests, dice.fork()), ask(agents, &requests, dice.fork()));
        let mut waiting = ask(agents, &requests, dice.fork()).await;
        for review in 0..REVIEWS {
            waiting.retain(|heard| match &*heard.status {
                "unconfirmed" => self.resolved,
                status => status == "pending_approval",
            });
            if !waiting.is_empty() {
                let turn = buyers.turn().await;
                let reviewing = buyers.review(turn, &waiting, dice.fork());
                tokio::join!(reviewing, ask(agents, &requests, dice.fork()));
            } else if review > 0 || self.later.is_empty() {
                return;
            }
            requests = self.first.iter().chain(&self.later).collect();
            waiting = ask(agents, &requests, dice.fork()).await;
        }
    }
}

async fn ask(agents: &Agents<'_>, requests: &[&Request], mut dice: Rng) -> Vec<Heard> {
    join_all(requests.iter().map(|request| agents.insist(request, dice.fork()))).await.concat()
}

fn line(shelf: usize, quantity: u64) -> Line {
    Line {
        store_id: (1 + shelf % STORES).to_string(),
        sku: (8_841_000 + shelf / STORES).to_string(),
        quantity,
    }
}

/// One request for each quantity, all for one shelf.
fn rivals(shelf: usize, quantities: &[u64]) -> Vec<Vec<Line>> {
    quantities.iter().map(|quantity| vec![line(shelf, *quantity)]).collect()
}

fn plan(shelves: Range<usize>, quantity: u64, dice: &mut Rng) -> Vec<Line> {
    shelves.take(dice.usize(2..=12)).map(|shelf| line(shelf, quantity)).collect()
}
