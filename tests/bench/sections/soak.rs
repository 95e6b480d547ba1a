//! Long load over HTTP, with StoreLink at 20 ms and every store's key rotated four times a minute.

use std::{convert::Infallible, time::Duration};

use anyhow::{Result, ensure};
use storelink_mock::Rotation;

use crate::{
    load::{for_a_while, warm_up},
    report::{self, Target},
    rig::Rig,
    server::Setup,
};

pub async fn with_rotations(rig: &Rig, minutes: u32) -> Result<()> {
    let (periods, period) =
        rig.size((minutes, Duration::from_secs(60)), (3, Duration::from_secs(6)));
    let gateway = Setup::gateway(rig)?.http().await?;
    warm_up(rig, &gateway).await;
    rig.storelink_takes(20);
    let (checked_before, failed_before) = rig.tally.counts();

    let load = async {
        let mut first = None;
        for number in 1..=periods {
            for_a_while(rig, &gateway, period).await;
            let resident = gateway.resident_mib()?;
            let against = (*first.get_or_insert(resident), &*format!("after {period:?}"));
            let target = if number == periods { Target::AtMost(1.1) } else { Target::None };
            report::ratio(
                &format!("Soak: memory after {:?}", period * number),
                "MiB",
                resident,
                against,
                target,
            );
        }
        anyhow::Ok(())
    };
    let mut rotations = 0;
    tokio::select! {
        done = load => done?,
        Err(error) = rotate(rig, rig.size(period / 4, period * 2 / 3), &mut rotations) => return Err(error),
    }
    // Let the last rotation finish, for any section that follows.
    tokio::time::sleep(2 * LAG).await;

    let refused = rig.mock.totals().by_status.get(&401).copied().unwrap_or(0);
    ensure!(refused > 0, "no rotation caught the gateway with an old key");
    let (checked, failed) = rig.tally.counts();
    let calls = checked - checked_before;
    let measure = format!(
        "Soak: failures in {calls} calls, with {rotations} rotations and {refused} refused requests"
    );
    report::limit(&measure, "calls", (failed - failed_before) as f64, 0.0);
    Ok(())
}

const LAG: Duration = Duration::from_secs(1);

/// StoreLink and the keys file take turns at changing first.
async fn rotate(rig: &Rig, every: Duration, count: &mut u32) -> Result<Infallible> {
    loop {
        tokio::time::sleep(every).await;
        let all = Rotation::all();
        rig.mock.rotate(if count.is_multiple_of(2) {
            all.file_delay(LAG)
        } else {
            all.switch_delay(LAG)
        })?;
        *count += 1;
    }
}
