//! The states of an order, and the one table of moves between them.

use super::status::Status;

/// What the gateway knows of an order. The ledger stores its name.
#[derive(
    Debug,
    Clone,
    Copy,
    PartialEq,
    Eq,
    Hash,
    strum::EnumString,
    strum::IntoStaticStr,
    strum::VariantArray,
)]
#[strum(serialize_all = "snake_case")]
pub enum State {
    /// Waiting for a person.
    #[strum(serialize = "pending_approval")]
    Held,
    /// Committed to the ledger, with the POST under way or cut off by a crash.
    Sending,
    /// A POST may have reached StoreLink.
    Unconfirmed,
    /// StoreLink has it.
    Open,
    Delivered,
    Cancelled,
    Declined,
    Expired,
    /// Certainly not placed.
    Failed,
}

/// Something that happens to an order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, strum::VariantArray)]
pub enum Move {
    Approve,
    Decline,
    Expire,
    /// StoreLink answered the POST with an order.
    Accept,
    /// StoreLink certainly did not process the POST.
    Refuse,
    /// An approved order certainly did not reach StoreLink.
    HoldAgain,
    /// Nobody knows what became of the POST.
    Lose,
    /// A person found the order in StoreLink.
    FindPlaced,
    /// A person found that it is not there.
    FindNotPlaced,
    Deliver,
    Cancel,
    /// StoreLink took its cancellation back.
    Reinstate,
}

const MOVES: [(State, Move, State); 19] = [
    (State::Held, Move::Approve, State::Sending),
    (State::Held, Move::Decline, State::Declined),
    (State::Held, Move::Expire, State::Expired),
    (State::Sending, Move::Accept, State::Open),
    (State::Sending, Move::Refuse, State::Failed),
    (State::Sending, Move::HoldAgain, State::Held),
    (State::Sending, Move::Lose, State::Unconfirmed),
    (State::Sending, Move::FindPlaced, State::Open),
    (State::Sending, Move::FindNotPlaced, State::Failed),
    (State::Unconfirmed, Move::FindPlaced, State::Open),
    (State::Unconfirmed, Move::FindNotPlaced, State::Failed),
    // A stalled sender can bring StoreLink's yes after a person has said no. StoreLink is right.
    (State::Failed, Move::Accept, State::Open),
    // Or a lost reply: its POST may have arrived after they looked, so they must look again.
    (State::Failed, Move::Lose, State::Unconfirmed),
    // Or they look again by themselves.
    (State::Failed, Move::FindPlaced, State::Open),
    (State::Open, Move::Deliver, State::Delivered),
    (State::Open, Move::Cancel, State::Cancelled),
    // StoreLink may correct itself.
    (State::Delivered, Move::Cancel, State::Cancelled),
    (State::Cancelled, Move::Reinstate, State::Open),
    (State::Cancelled, Move::Deliver, State::Delivered),
];

impl State {
    /// `None` if the move is not allowed.
    pub fn after(self, step: Move) -> Option<Self> {
        MOVES.iter().find(|(from, by, _)| (*from, *by) == (self, step)).map(|(_, _, to)| *to)
    }

    /// What callers see on entering this state. StoreLink has several words for an open order.
    pub fn status(self) -> Status {
        match self {
            Self::Held => Status::PendingApproval,
            Self::Sending | Self::Unconfirmed => Status::Unconfirmed,
            Self::Open => Status::Submitted,
            Self::Delivered => Status::Delivered,
            Self::Cancelled => Status::Cancelled,
            Self::Declined => Status::Declined,
            Self::Expired => Status::Expired,
            Self::Failed => Status::Failed,
        }
    }

    /// StoreLink may or may not have it.
    pub fn is_unconfirmed(self) -> bool {
        matches!(self, Self::Sending | Self::Unconfirmed)
    }

    /// Goods may come for it.
    pub fn is_on_its_way(self) -> bool {
        self.is_unconfirmed() || self == Self::Open
    }

    /// It has ended without StoreLink ever having it.
    pub fn was_never_placed(self) -> bool {
        matches!(self, Self::Declined | Self::Expired | Self::Failed)
    }
}

#[cfg(test)]
mod tests {
    use proptest::{prelude::*, test_runner::RngSeed};

    use super::{Move::*, *};

    /// The moves that took effect, each with the state that it led to.
    fn life() -> impl Strategy<Value = (State, Vec<(Move, State)>)> {
        let tried = prop::collection::vec(
            prop::sample::select(<Move as strum::VariantArray>::VARIANTS),
            0..30,
        );
        (prop::sample::select(vec![State::Held, State::Sending]), tried).prop_map(
            |(start, tried)| {
                let mut state = start;
                let made = tried.into_iter().filter_map(|step| {
                    state = state.after(step)?;
                    Some((step, state))
                });
                (start, made.collect())
            },
        )
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::with_cases(2000) })]

        #[test]
        fn an_order_is_sent_again_only_after_it_certainly_was_not((start, life) in life()) {
            let states = life.iter().map(|(_, state)| *state).chain([start]);
            let not_sent = life.iter().filter(|(step, _)| *step == HoldAgain).count();
            prop_assert!(states.filter(|state| *state == State::Sending).count() <= 1 + not_sent);
        }

        #[test]
        fn an_order_that_may_have_arrived_is_never_sent_again((_, life) in life()) {
            for (_, state) in life.into_iter().skip_while(|(step, _)| !matches!(step, Lose | Accept)) {
                prop_assert!(!matches!(state, State::Held | State::Sending));
            }
        }

        #[test]
        fn after_a_lost_reply_only_a_person_fails_an_order((_, life) in life()) {
            for (step, state) in life.into_iter().skip_while(|(step, _)| *step != Lose) {
                prop_assert!(state != State::Failed || step == FindNotPlaced);
            }
        }

        #[test]
        fn an_order_that_storelink_has_is_never_forgotten((_, life) in life()) {
            for (_, state) in life.into_iter().skip_while(|(_, state)| *state != State::Open) {
                prop_assert!(matches!(state, State::Open | State::Delivered | State::Cancelled));
            }
        }

        #[test]
        fn a_held_order_reaches_storelink_only_through_approval((start, life) in life()) {
            if start == State::Held && life.iter().any(|(_, state)| *state == State::Open) {
                prop_assert_eq!(life[0].0, Approve);
            }
        }
    }
}
