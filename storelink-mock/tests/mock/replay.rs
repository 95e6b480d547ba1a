use super::*;

async fn replay(text: &str, zone: Option<&str>) -> std::io::Result<Rig> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, text)?;
    let builder = zone
        .into_iter()
        .fold(MockStoreLink::builder().sales_file(file.path()), Builder::sales_timezone);
    Ok(Rig { mock: builder.start().await?, client: client() })
}

/// 1.5 units at noon on each of 60 days.
fn till_data() -> String {
    let noon: Timestamp = "2017-01-01T12:00:00Z".parse().unwrap();
    let rows = (0..60)
        .map(|day| format!("leith,hot-roll,{},1.5\n", noon + SignedDuration::from_hours(24 * day)));
    rows.fold("store_id,sku,sold_at,quantity\n".to_owned(), |text, row| text + &row)
}

#[tokio::test]
async fn a_file_is_shifted_by_whole_weeks_however_it_was_saved() {
    let clean = till_data();
    let saved =
        format!("\u{feff}Till export\n\n{}\n;;;\n", clean.replace(',', ";").replace('.', ","))
            .replace("store_id;sku", "Store ID;SKU")
            .replace('\n', "\r\n");
    for (text, zone) in [(&clean, None), (&saved, None), (&clean.replace('Z', ""), Some("UTC"))] {
        let rig = replay(text, zone).await.unwrap();
        let shift = SignedDuration::from_hours(168 * rig.mock.sales_shift_weeks().unwrap());
        let rows = rig.sales("leith", "hot-roll", Timestamp::UNIX_EPOCH).await;
        assert_eq!((time(&rows[0]) - shift).to_string(), "2017-01-01T12:00:00Z");
        assert!((51..=59).contains(&rows.len()), "{} days are in the past", rows.len());
        assert_eq!(units(&rows), 1.5 * rows.len() as f64);
        assert_eq!(rig.json("/v1/skus/hot-roll").await["name"], "Hot roll");
        assert!(rig.on_hand("leith", "hot-roll").await.as_u64().unwrap() > 0);
        assert_eq!(rig.get("/v1/stores/leith/inventory?sku=8847291").await.status(), 404);
    }
}

#[tokio::test]
async fn a_bad_row_is_named_by_its_line() {
    for (row, complaint) in [
        ("a,b,2017-01-01T12:00:00Z,many", "line 3: quantity \"many\""),
        ("a,b,2017-01-01T12:00:00Z,1,5", "line 3: more cells"),
        ("a,b,01/02/2017,1", "line 3: sold_at \"01/02/2017\""),
        ("a,b,2017-01-01 12:00,1", "line 3: sold_at \"2017-01-01 12:00\" has no UTC offset"),
        ("a,,2017-01-01T12:00:00Z,1", "line 3: sku is empty"),
        ("", "no sales"),
    ] {
        for newline in ["\n", "\r\n"] {
            let text = ["store_id,sku,sold_at,quantity", "", row].join(newline);
            let error = replay(&text, None).await.err().unwrap().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
