//! Which store could spare stock for another that will run out before a delivery can arrive.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::ids::StoreId;

/// One store's position in one SKU.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Shelf {
    pub store_id: StoreId,
    pub city: Option<String>,
    /// Units that it lacks until a delivery can arrive.
    pub short: u32,
    /// Units that it can give without going short itself.
    pub can_spare: u32,
}

/// Advice for the buyer. StoreLink has no route that moves stock.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Transfer {
    pub to: StoreId,
    pub from: StoreId,
    pub units: u32,
}

/// Serves `shelves` in their order, most urgent first, each from one donor in its own city.
///
/// The donor is the smallest that covers the whole need, which keeps the large ones for larger
/// needs, or failing that the largest. A store that is listed twice counts once.
pub fn suggest_transfers(shelves: &[Shelf]) -> Vec<Transfer> {
    let mut seen = HashSet::new();
    let mut needy = Vec::new();
    let mut donors: HashMap<String, BTreeSet<(u32, &StoreId)>> = HashMap::new();
    for shelf in shelves.iter().filter(|shelf| seen.insert(&shelf.store_id)) {
        let city = shelf.city.as_deref().unwrap_or_default().trim().to_lowercase();
        if city.is_empty() {
            continue;
        }
        if shelf.short > 0 {
            needy.push((shelf, city));
        } else if shelf.can_spare > 0 {
            donors.entry(city).or_default().insert((shelf.can_spare, &shelf.store_id));
        }
    }
    let serve = |(shelf, city): (&Shelf, String)| {
        let donors = donors.get_mut(&city)?;
        let (spare, from) =
            *donors.iter().find(|(spare, _)| *spare >= shelf.short).or(donors.last())?;
        let units = spare.min(shelf.short);
        donors.remove(&(spare, from));
        if spare > units {
            donors.insert((spare - units, from));
        }
        Some(Transfer { to: shelf.store_id.clone(), from: from.clone(), units })
    };
    needy.into_iter().filter_map(serve).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shelf(store: usize, city: &str, short: u32, can_spare: u32) -> Shelf {
        let city = (!city.is_empty()).then(|| city.into());
        Shelf { store_id: store.to_string().parse().unwrap(), city, short, can_spare }
    }

    fn suggested(shelves: &[Shelf]) -> Vec<String> {
        suggest_transfers(shelves)
            .iter()
            .map(|t| format!("{} to {}: {}", t.from, t.to, t.units))
            .collect()
    }

    #[test]
    fn the_most_urgent_store_is_served_first_by_the_smallest_donor_that_covers_it() {
        let needy = [shelf(1, "Plzeň", 5, 0), shelf(2, "PLZEŇ ", 30, 0), shelf(3, "plzeň", 9, 0)];
        let donors = [shelf(4, "Plzeň", 0, 3), shelf(5, "Plzeň", 0, 20), shelf(6, "Plzeň", 0, 6)];
        assert_eq!(suggested(&[needy, donors].concat()), ["6 to 1: 5", "5 to 2: 20", "4 to 3: 3"]);
    }

    #[test]
    fn nothing_moves_between_cities_without_a_city_or_from_a_short_store() {
        assert!(suggested(&[shelf(1, "Brno", 5, 0), shelf(2, "Praha", 0, 9)]).is_empty());
        assert!(suggested(&[shelf(1, "", 5, 0), shelf(2, "", 0, 9)]).is_empty());
        assert!(suggested(&[shelf(1, "Brno", 5, 0), shelf(2, "Brno", 1, 9)]).is_empty());
    }

    #[test]
    fn a_store_listed_twice_gives_once() {
        let donor = shelf(3, "Brno", 0, 5);
        let shelves =
            [shelf(1, "Brno", 5, 0), shelf(2, "Brno", 5, 0), donor, shelf(3, "Brno", 0, 6)];
        assert_eq!(suggested(&shelves), ["3 to 1: 5"]);
    }

    #[test]
    fn no_unit_is_promised_twice_and_no_store_goes_without_while_its_city_has_some() {
        let mut rng = fastrand::Rng::with_seed(7);
        for _ in 0..500 {
            let shelves: Vec<_> = (0..rng.usize(..14))
                .map(|store| {
                    let city = rng.choice(["Praha", "Brno", ""]).unwrap();
                    shelf(store, city, rng.u32(..20).saturating_sub(9), rng.u32(..12))
                })
                .collect();
            let at = |store: &StoreId| store.as_str().parse::<usize>().unwrap();
            let mut left: Vec<_> =
                shelves.iter().map(|s| if s.short == 0 { s.can_spare } else { 0 }).collect();
            let mut served = HashSet::new();
            for Transfer { to, from, units } in suggest_transfers(&shelves) {
                let needy = &shelves[at(&to)];
                let donor = &shelves[at(&from)];
                assert!(needy.city.is_some() && needy.city == donor.city);
                assert!((1..=needy.short).contains(&units) && served.insert(to));
                left[at(&from)] = left[at(&from)].checked_sub(units).unwrap();
            }
            for needy in shelves.iter().filter(|s| s.short > 0 && s.city.is_some()) {
                let spare =
                    shelves.iter().zip(&left).any(|(s, &left)| s.city == needy.city && left > 0);
                assert!(served.contains(&needy.store_id) || !spare);
            }
        }
    }
}
