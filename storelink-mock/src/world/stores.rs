//! The built-in stores, which do not depend on the seed.

use serde_json::{Value, json};

use super::{cycle, plain_number};

/// Their ids run from 1 to this.
pub const COUNT: usize = 180;
/// The time zone of every built-in store.
pub const ZONE: &str = "Europe/Prague";

/// City, region and districts, in order of store number. A district has up to four stores.
const CITIES: [(&str, &str, usize, &[&str]); 14] = [
    ("Plzeň", "Plzeňský", 12, &["Bory", "Slovany", "Doubravka", "Lochotín", "Skvrňany", "Bolevec"]),
    ("Liberec", "Liberecký", 8, &["Centrum", "Rochlice", "Ruprechtice", "Pavlovice"]),
    ("Ústí nad Labem", "Ústecký", 8, &["Centrum", "Klíše", "Střekov", "Bukov"]),
    ("Kladno", "Středočeský", 6, &["Centrum", "Kročehlavy", "Rozdělov"]),
    (
        "Praha",
        "Praha",
        52,
        &[
            "Dejvice",
            "Smíchov",
            "Karlín",
            "Žižkov",
            "Holešovice",
            "Vršovice",
            "Nusle",
            "Libeň",
            "Břevnov",
            "Chodov",
            "Modřany",
            "Prosek",
            "Vinohrady",
            "Stodůlky",
            "Strašnice",
            "Kobylisy",
            "Letňany",
            "Braník",
            "Košíře",
            "Hostivař",
            "Vysočany",
            "Bohnice",
            "Krč",
            "Zličín",
            "Podolí",
            "Střešovice",
        ],
    ),
    ("Jihlava", "Vysočina", 6, &["Centrum", "Bedřichov", "Horní Kosov"]),
    (
        "Brno",
        "Jihomoravský",
        24,
        &[
            "Veveří",
            "Líšeň",
            "Bystrc",
            "Židenice",
            "Lesná",
            "Bohunice",
            "Žabovřesky",
            "Komín",
            "Slatina",
            "Královo Pole",
            "Kohoutovice",
            "Řečkovice",
        ],
    ),
    (
        "Ostrava",
        "Moravskoslezský",
        18,
        &["Poruba", "Zábřeh", "Hrabůvka", "Vítkovice", "Přívoz", "Dubina"],
    ),
    ("Opava", "Moravskoslezský", 4, &["Centrum", "Kateřinky", "Kylešovice", "Jaktař"]),
    ("Olomouc", "Olomoucký", 10, &["Centrum", "Hodolany", "Neředín", "Povel", "Holice"]),
    ("Zlín", "Zlínský", 6, &["Centrum", "Malenovice", "Jižní Svahy"]),
    ("České Budějovice", "Jihočeský", 10, &["Centrum", "Máj", "Vltava", "Rožnov", "Suché Vrbné"]),
    ("Hradec Králové", "Královéhradecký", 8, &["Centrum", "Kukleny", "Malšovice", "Třebeš"]),
    ("Pardubice", "Pardubický", 8, &["Centrum", "Polabiny", "Dubina", "Svítkov"]),
];

/// `None` unless `id` is that of a built-in store.
pub fn number(id: &str) -> Option<usize> {
    plain_number(id).filter(|number| (1..=COUNT).contains(number))
}

/// A built-in store's record, in the assumed dialect.
pub fn store(id: &str) -> Option<Value> {
    let mut place = number(id)? - 1;
    for (city, region, stores, districts) in CITIES {
        if place < stores {
            let suffix = cycle(&["", " II", " III", " IV"], place / districts.len());
            let name = format!("{city} {}{suffix}", cycle(districts, place));
            return Some(json!({
                "store_id": id, "name": name, "city": city, "region": region, "timezone": ZONE,
            }));
        }
        place -= stores;
    }
    None
}
