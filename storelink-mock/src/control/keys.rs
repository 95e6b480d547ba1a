//! Reading, rotating and revoking keys.

use std::{collections::BTreeMap, io, path::Path, time::Duration};

use super::{Control, report};
use crate::{Rotation, state::State};

/// Keys.
impl Control {
    /// Each store's latest key, by store id.
    pub fn keys(&self) -> BTreeMap<String, String> {
        self.state().keys.issued.clone()
    }

    /// One store's latest key.
    pub fn key(&self, store_id: &str) -> Option<String> {
        self.state().keys.issued.get(store_id).cloned()
    }

    /// Writes [`keys`](Self::keys) as one JSON object, by an atomic rename.
    pub fn write_keys_file(&self, path: impl AsRef<Path>) -> io::Result<()> {
        self.state().keys.write(path.as_ref())
    }

    /// Writes the builder's keys file, if it named one.
    pub(crate) fn write_own_keys_file(&self) -> io::Result<()> {
        self.0.start.keys_file.as_ref().map_or(Ok(()), |path| self.write_keys_file(path))
    }

    /// Refuses the store's old keys from now on, and returns its new one. Writes no file.
    pub fn rotate_key(&self, store_id: &str) -> String {
        let keys = &mut self.state().keys;
        let key = keys.issue(store_id, None);
        keys.revoke(store_id);
        keys.accept(store_id, key.clone());
        key
    }

    /// Carries out a rotation, or schedules it.
    pub fn rotate(&self, rotation: Rotation) -> io::Result<()> {
        let mut state = self.state();
        let invalid = |message: String| Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        match &rotation.store_id {
            None if rotation.key.is_some() => invalid("a given key needs a store_id".to_owned()),
            Some(id) if !state.keys.issued.contains_key(id) => {
                invalid(format!("there is no store {id:?}"))
            }
            _ if rotation.on_request == 0 => self.carry_out(&mut state, rotation),
            _ => {
                state.rotations.push(rotation);
                Ok(())
            }
        }
    }

    /// Refuses every key of this store. [`keys`](Self::keys) still lists the latest.
    pub fn revoke_key(&self, store_id: &str) {
        self.state().keys.revoke(store_id);
    }

    /// Accepts this key for the store, as well as those that it has.
    pub fn accept_key(&self, store_id: &str, key: impl Into<String>) {
        self.state().keys.accept(store_id, key.into());
    }

    /// Counts one request towards the scheduled rotations.
    pub(crate) fn advance_rotations(&self, state: &mut State) {
        state.rotations.iter_mut().for_each(|rotation| rotation.on_request -= 1);
        let due: Vec<_> =
            state.rotations.extract_if(.., |rotation| rotation.on_request == 0).collect();
        for rotation in due {
            report(self.carry_out(state, rotation));
        }
    }

    fn carry_out(&self, state: &mut State, rotation: Rotation) -> io::Result<()> {
        let stores = match rotation.store_id {
            Some(store_id) => vec![store_id],
            None => state.keys.issued.keys().cloned().collect(),
        };
        let issued: Vec<_> = stores
            .into_iter()
            .map(|store| (state.keys.issue(&store, rotation.key.clone()), store))
            .collect();
        self.after(state, rotation.switch_delay_ms, move |state| {
            for (key, store) in issued {
                state.keys.revoke(&store);
                state.keys.accept(&store, key);
            }
            Ok(())
        })?;
        match rotation.keys_file.or_else(|| self.0.start.keys_file.clone()) {
            Some(path) if !rotation.leave_file => {
                self.after(state, rotation.file_delay_ms, move |state| state.keys.write(&path))
            }
            _ => Ok(()),
        }
    }

    fn after(
        &self,
        state: &mut State,
        delay_ms: u64,
        step: impl FnOnce(&mut State) -> io::Result<()> + Send + 'static,
    ) -> io::Result<()> {
        if delay_ms == 0 {
            return step(state);
        }
        while state.timers.try_join_next().is_some() {}
        let control = self.clone();
        let later = async move {
            tokio::time::sleep(Duration::from_millis(delay_ms)).await;
            report(step(&mut control.state()));
        };
        state.timers.spawn_on(later, &self.0.runtime);
        Ok(())
    }
}
