//! What the check finds in whole chains and in altered ones.

use std::collections::BTreeMap;

use super::*;

fn step(number: i64) -> StoredStep {
    StoredStep {
        number,
        at: 1_000 * number,
        trace_id: "t".into(),
        caller: "agent".into(),
        action: "list_stores".into(),
        reason: None,
        outcome: "ok".into(),
        store_id: Some("47".into()),
        sku: None,
        reference: None,
        text: "Máslo".into(),
    }
}

/// Steps 1 to `count`, dealt at random to three chains.
fn trail(random: &mut fastrand::Rng, count: i64) -> (BTreeMap<i64, StoredStep>, Vec<Link>) {
    let steps = BTreeMap::from_iter((1..=count).map(|number| (number, step(number))));
    let mut tips = [1, 2, 3].map(|chain| Tip::start(chain, 0));
    let mut links =
        Vec::from_iter(steps.values().map(|step| tips[random.usize(..3)].link_step(step)));
    links.sort_by_key(|link| (link.head.chain, link.head.position));
    (steps, links)
}

fn verdict(steps: &BTreeMap<i64, StoredStep>, links: &[Link]) -> Verdict {
    let mut check = Check::new(0, 0);
    links.iter().for_each(|link| check.link(link, steps.get(&link.head.step)));
    let unlinked = |step: &&StoredStep| links.iter().all(|link| link.head.step != step.number);
    steps.values().filter(unlinked).for_each(|step| check.unlinked(step));
    check.finish()
}

/// The values are from `sha256sum`, over the bytes that the manual describes.
#[test]
fn the_hashes_are_those_that_ledgers_already_hold() {
    let link = Tip::start(1, 6).link_step(&step(7));
    assert_eq!(link.digest, "8e4383a981d3385c5b3edb8d39b7497957251947b40739a8eff625838bc4abd8");
    assert_eq!(link.head.hash, "28cfd23f03ea992eb84542de14cc586c9fd547c38d76abf116481617b001f6a0");
    assert_eq!(link.head.to_string().parse(), Ok(link.head));
}

#[test]
fn text_cannot_pass_from_one_field_to_the_next() {
    let digest = |store_id: Option<&str>, sku: Option<&str>| {
        let store_id = store_id.map(Into::into);
        StoredStep { store_id, sku: sku.map(Into::into), ..step(1) }.digest(None, None)
    };
    assert_ne!(digest(Some("4"), Some("78")), digest(Some("47"), Some("8")));
    assert_ne!(digest(Some("-"), None), digest(None, Some("-")));
    assert_ne!(digest(Some(""), None), digest(None, None));
}

#[test]
fn the_lowest_changed_steps_are_named_whichever_chains_they_are_in() {
    for seed in 0..200 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (mut steps, links) = trail(&mut random, 60);
        assert_eq!(verdict(&steps, &links).faults, []);

        let mut expected = Vec::new();
        let one_in = random.u8(2..20);
        for number in 1..=60 {
            if random.u8(..one_in) > 0 {
                continue;
            }
            let mut changed = steps.remove(&number).unwrap();
            let fault = match random.u8(..3) {
                0 => Fault::Removed,
                1 => {
                    changed.caller.push('x');
                    steps.insert(number, changed);
                    Fault::Edited
                }
                _ => {
                    changed.number += 100;
                    steps.insert(number + 100, changed);
                    Fault::Moved { to: number + 100 }
                }
            };
            expected.push((number, fault));
        }
        let verdict = verdict(&steps, &links);
        assert_eq!(verdict.more_faults, expected.len() > 20, "seed {seed}");
        expected.truncate(20);
        assert_eq!(verdict.faults, expected, "seed {seed}");
    }
}

#[test]
fn an_edit_cannot_be_hidden_by_keeping_the_old_text_in_the_link() {
    let (mut steps, mut links) = trail(&mut fastrand::Rng::with_seed(1), 1);
    links[0].text = Some(std::mem::replace(&mut steps.get_mut(&1).unwrap().text, "Sýr".into()));
    assert_eq!(verdict(&steps, &links).faults, [(1, Fault::Edited)]);
}

#[test]
fn a_correctly_hashed_outcome_cannot_reword_a_step_that_awaited_none() {
    for (outcome, faults) in [("unconfirmed", vec![]), ("declined", vec![(1, Fault::Edited)])] {
        let stored = StoredStep { outcome: outcome.into(), ..step(1) };
        let mut tip = Tip::start(1, 0);
        let links = [tip.link_step(&stored), tip.link_outcome(&stored, "submitted", "Ordered.")];
        assert_eq!(verdict(&BTreeMap::from([(1, stored)]), &links).faults, faults);
    }
}
