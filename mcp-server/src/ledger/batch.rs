//! Requests that arrive during one statement share the next: a group commit, or a group read.

use std::{
    collections::VecDeque,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use tokio::sync::oneshot;

use super::{Ledger, unavailable};
use crate::domain::error::Result;

const MAX_BATCH: usize = 32;

type Waiter<Ask, Answer> = (Ask, oneshot::Sender<Result<Answer>>);

/// A queue that runs one batch at a time. Its lock is never held across an await.
pub struct Batches<Ask, Answer>(Arc<Mutex<Queue<Ask, Answer>>>);

struct Queue<Ask, Answer> {
    waiting: VecDeque<Waiter<Ask, Answer>>,
    running: bool,
}

impl<Ask: Send + 'static, Answer: Send + 'static> Batches<Ask, Answer> {
    /// No task runs until something is asked.
    pub fn new() -> Self {
        Self(Arc::new(Mutex::new(Queue { waiting: VecDeque::new(), running: false })))
    }

    /// `run` answers a batch in order. It starts after `ask` is made, so it sees all that was
    /// committed before.
    pub async fn ask<F>(
        &self,
        ask: Ask,
        ledger: &Ledger,
        run: fn(Ledger, Vec<Ask>) -> F,
    ) -> Result<Answer>
    where
        F: Future<Output = Result<Vec<Answer>>> + Send + 'static,
    {
        let (reply, answer) = oneshot::channel();
        let already_running = {
            let mut queue = self.queue();
            queue.waiting.push_back((ask, reply));
            std::mem::replace(&mut queue.running, true)
        };
        if !already_running {
            // A task of its own, so that the asker who began the run can go away without stranding
            // the rest.
            tokio::spawn(Self(Arc::clone(&self.0)).drain(ledger.clone(), run));
        }
        answer.await.map_err(|dropped| unavailable().caused_by(&dropped))?
    }

    async fn drain<F>(self, ledger: Ledger, run: fn(Ledger, Vec<Ask>) -> F)
    where
        F: Future<Output = Result<Vec<Answer>>>,
    {
        loop {
            // Requests that are ready to run join this batch. An idle gateway waits for nothing.
            tokio::task::yield_now().await;
            let (batch, replies): (Vec<_>, Vec<_>) = self.next_batch().into_iter().unzip();
            if batch.is_empty() {
                return;
            }
            match run(ledger.clone(), batch).await {
                Ok(answers) => replies
                    .into_iter()
                    .zip(answers)
                    .for_each(|(reply, one)| drop(reply.send(Ok(one)))),
                Err(error) => {
                    replies.into_iter().for_each(|reply| drop(reply.send(Err(error.clone()))))
                }
            }
        }
    }

    /// An empty batch ends the run.
    fn next_batch(&self) -> Vec<Waiter<Ask, Answer>> {
        let mut queue = self.queue();
        // A request that gave up has gone on without the ledger, and put its step in the audit
        // stream instead.
        queue.waiting.retain(|(_, reply)| !reply.is_closed());
        let count = queue.waiting.len().min(MAX_BATCH);
        // Under the same lock as the push in `ask`, so that no waiter is left without a run.
        queue.running = count > 0;
        queue.waiting.drain(..count).collect()
    }

    fn queue(&self) -> MutexGuard<'_, Queue<Ask, Answer>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
