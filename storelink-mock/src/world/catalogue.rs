//! Products and suppliers, which are the same for every seed.

use serde_json::{Value, json};

use super::{cycle, merged, plain_number};
use crate::{BUTTER, MADETA};

const FIRST_SKU: usize = 8_840_000;
const WATCHED: [&str; 5] = ["8840000", "8846900", "8846901", BUTTER, "8847900"];
/// The header of the buyers' product list.
pub const COLUMNS: [&str; 8] = [
    "sku",
    "name",
    "category",
    "case_pack",
    "shelf_life_days",
    "reorder_point",
    "unit_cost",
    "watch",
];

struct Category {
    name: &'static str,
    skus: usize,
    shelf_life_days: Option<usize>,
    /// Separated by `|`, as are the sizes. The size `kg` marks weighed goods.
    goods: &'static str,
    sizes: &'static str,
}

const fn category(
    name: &'static str,
    skus: usize,
    shelf_life_days: Option<usize>,
    goods: &'static str,
    sizes: &'static str,
) -> Category {
    Category { name, skus, shelf_life_days, goods, sizes }
}

/// In SKU order.
#[rustfmt::skip]
static CATEGORIES: [Category; 12] = [
    category("Bakery", 900, Some(4), "Chléb kmínový|Rohlík|Houska|Vánočka|Koláč makový|Bageta|Buchta tvarohová", "60g|120g|400g"),
    category("Fruit & Vegetables", 700, Some(7), "Jablka|Hrušky|Brambory|Rajčata|Mrkev|Cibule|Švestky", "kg|500g|2kg"),
    category("Meat & Fish", 800, Some(6), "Kuřecí prsa|Vepřová kýta|Hovězí zadní|Šunka|Párky|Kapr|Klobása", "kg|200g|500g"),
    category("Drinks", 2600, Some(180), "Minerální voda|Ležák|Mošt jablečný|Limonáda|Ledový čaj|Džus|Sirup|Víno bílé", "330ml|500ml|750ml|1l|1,5l"),
    category("Frozen", 1200, Some(270), "Hrášek|Špenát|Zmrzlina|Hranolky|Rybí prsty|Ovocné knedlíky|Pizza", "300g|450g|750g"),
    category("Snacks", 700, Some(150), "Oplatky|Čokoláda|Brambůrky|Sušenky|Tyčinky|Perník|Arašídy", "50g|100g|200g"),
    category("Dairy", 1000, Some(21), "Máslo|Jogurt bílý|Tvaroh|Smetana|Sýr eidam|Kefír|Hermelín|Mléko polotučné", "125g|250g|500g"),
    category("Eggs", 10, Some(28), "Vejce M|Vejce L", "10 ks"),
    category("Baby Food", 100, Some(240), "Přesnídávka|Kaše rýžová|Příkrm zeleninový|Piškoty", "190g"),
    category("Pantry", 5490, Some(365), "Mouka hladká|Rýže|Těstoviny|Čočka|Hořčice|Med|Džem \
        meruňkový|Káva mletá|Cukr krupice|Kečup|Vločky ovesné", "200g|250g|400g|500g|1kg"),
    category("Household", 2500, None, "Prací gel|Aviváž|Čistič oken|Prostředek na nádobí|Čistič podlah|Odmašťovač|Leštěnka", "250ml|500ml|750ml|1l|2l"),
    category("Personal Care", 2000, None, "Šampon|Mýdlo tekuté|Zubní pasta|Sprchový gel|Krém na ruce|Ústní voda|Pěna do koupele", "75ml|100ml|250ml|400ml"),
];

/// Supplier `S-2` and onwards: name, lead time in days, minimum order.
const BRANDS: [(&str, u8, Option<u8>); 10] = [
    ("Polabí", 1, None),
    ("Šumavan", 2, None),
    ("Hanácký dvůr", 1, None),
    ("Beskydka", 3, Some(12)),
    ("Podještědí", 2, None),
    ("Zlatý klas", 2, Some(6)),
    ("Vltavín", 3, None),
    ("Pálavka", 4, Some(24)),
    ("Orlička", 2, None),
    ("Český ráj", 3, None),
];
const RANGES: [&str; 10] = [
    "",
    " Klasik",
    " Výběr",
    " Bio",
    " Premium",
    " Tradiční",
    " Extra",
    " Rodinné",
    " Jemné",
    " Originál",
];

/// A built-in supplier's record. Madeta is `S-1`, and the brands follow from `S-2`.
pub fn supplier(id: &str) -> Option<Value> {
    let (name, lead_time_days, minimum) = match id {
        MADETA => ("Madeta", 2, None),
        _ => *BRANDS.get(plain_number(id.strip_prefix("S-")?)?.checked_sub(2)?)?,
    };
    let record = json!({"supplier_id": id, "name": name, "lead_time_days": lead_time_days});
    Some(merged(record, json!({"min_order_quantity": minimum})))
}

/// A built-in product. Everything about it follows from its SKU, whatever the seed.
#[derive(Clone, Copy)]
pub struct Product {
    sku: usize,
    category: &'static Category,
    /// Its place in the category.
    place: usize,
}

impl Product {
    /// In SKU order.
    pub fn all() -> impl Iterator<Item = Self> {
        let places = CATEGORIES
            .iter()
            .flat_map(|category| (0..category.skus).map(move |place| (category, place)));
        places.zip(FIRST_SKU..).map(|((category, place), sku)| Self { sku, category, place })
    }

    /// `None` outside the built-in range, or if the number is not written plainly.
    pub fn find(sku: &str) -> Option<Self> {
        let sku = plain_number(sku)?;
        let mut place = sku.checked_sub(FIRST_SKU)?;
        for category in &CATEGORIES {
            if place < category.skus {
                return Some(Self { sku, category, place });
            }
            place -= category.skus;
        }
        None
    }

    fn is_butter(self) -> bool {
        BUTTER.parse() == Ok(self.sku)
    }

    /// Kind of goods, brand, size and range: the digits of its place, so that names do not repeat.
    fn parts(self) -> (&'static str, usize, &'static str, &'static str) {
        let (goods, rest) = digit(self.category.goods, self.place);
        let (size, range) = digit(self.category.sizes, rest / BRANDS.len());
        (goods, rest % BRANDS.len(), size, cycle(&RANGES, range))
    }

    /// Whether its stock and sales are fractions of a kilogram.
    pub fn is_weighed(self) -> bool {
        self.parts().2 == "kg"
    }

    fn name(self) -> String {
        if self.is_butter() {
            return "Madeta butter 250g".to_owned();
        }
        let (goods, brand, size, range) = self.parts();
        let size = if size == "kg" { "na váhu" } else { size };
        format!("{} {goods}{range} {size}", cycle(&BRANDS, brand).0)
    }

    fn case_pack(self) -> Option<usize> {
        (!self.is_butter() && !self.is_weighed())
            .then(|| cycle(&[6, 12, 1, 10, 6, 8, 4, 12, 20], self.sku))
    }

    /// The body of `GET /v1/skus/{sku}`, in the assumed dialect.
    pub fn record(self) -> Value {
        let supplier_id =
            if self.is_butter() { MADETA.to_owned() } else { format!("S-{}", self.parts().1 + 2) };
        let record = json!({
            "sku": self.sku.to_string(),
            "name": self.name(),
            "category": self.category.name,
            "supplier_id": supplier_id,
            "case_pack": self.case_pack(),
            "shelf_life_days": self.category.shelf_life_days,
            "unit": self.is_weighed().then_some("kg"),
        });
        merged(record, Value::Null)
    }

    /// Its cells under [`COLUMNS`].
    pub fn assortment_row(self) -> [String; COLUMNS.len()] {
        let text =
            |number: Option<usize>| number.map(|number| number.to_string()).unwrap_or_default();
        let sku = self.sku.to_string();
        let crowns = if self.is_butter() { 42 } else { 9 + self.sku * 37 % 120 };
        let watch = if WATCHED.contains(&sku.as_str()) { "yes" } else { "" };
        [
            sku,
            self.name(),
            self.category.name.to_owned(),
            text(self.case_pack()),
            text(self.category.shelf_life_days),
            text(self.sku.is_multiple_of(25).then_some(4)),
            format!("{crowns}.90"),
            watch.to_owned(),
        ]
    }
}

/// Takes one digit off `n`, in the base that is the number of choices.
fn digit(choices: &'static str, n: usize) -> (&'static str, usize) {
    let base = choices.split('|').count();
    (choices.split('|').nth(n % base).unwrap_or_default(), n / base)
}
