use trawline_sheets::{Column, Layout, SheetError, Table};

const COLUMNS: [Column<'_>; 2] =
    [Column::new("name").required(), Column::new("size").numeric().required()];

fn sizes(file: &str, layout: &Layout<'_>) -> Result<Vec<f64>, SheetError> {
    let mut table = Table::from_bytes(file.into(), "t", layout)?;
    let (size, mut sizes) = (table.position("size"), Vec::new());
    while let Some(row) = table.next().transpose()? {
        sizes.push(table.number(&row, size)?);
    }
    Ok(sizes)
}

fn column(separator: char, values: [&str; 2]) -> Result<Vec<f64>, String> {
    let file = format!("name|size\na|{}\nb|{}\n", values[0], values[1]);
    let file = file.replace('|', &separator.to_string());
    sizes(&file, &Layout::of(&COLUMNS)).map_err(|error| error.to_string())
}

#[test]
fn any_value_of_a_table_can_show_which_mark_is_the_decimal_one() {
    for values in [
        ["1200", "-0.5"],
        ["1,200", "-.5"],
        ["1.200", "-0,5"],
        ["1\u{a0}200", "−0,500"],
        ["1'200.00", "-5e-1"],
        ["１２００", "－０．５"],
    ] {
        assert_eq!(column(';', values), Ok(vec![1200.0, -0.5]), "{values:?}");
    }
    assert_eq!(column('\t', ["-1,234", "1,234,567"]), Ok(vec![-1234.0, 1_234_567.0]));
}

#[test]
fn a_mark_that_may_stand_between_thousands_is_not_guessed_at() {
    assert_eq!(column('\t', ["7", "1.200"]), Ok(vec![7.0, 1.2]));
    for (separator, values) in
        [('\t', ["7", "1,200"]), (';', ["7", "1.200"]), ('\t', ["1.200", "1,200"])]
    {
        assert!(column(separator, values).unwrap_err().contains("two ways"), "{values:?}");
    }
    assert!(column(';', ["2,5", "1.25"]).unwrap_err().contains("row 3: `size` is \"1.25\", but"));
}

#[test]
fn a_comma_far_down_does_not_change_what_points_meant() {
    let file = format!("name\tsize\n{}b\t2,5\n", "a\t1.200\n".repeat(200));
    assert!(sizes(&file, &Layout::of(&COLUMNS)).unwrap_err().to_string().contains("mixes"));
}

#[test]
fn decimal_commas_without_quotes_are_no_further_column() {
    assert!(column(',', ["1,5", "2,5"]).unwrap_err().contains("line 2 runs on"));
}

#[test]
fn columns_go_by_their_order_only_where_that_is_allowed() {
    let layout = Layout::of(&COLUMNS);
    for file in ["a\t1\nb\t2", "Title\nName;Größe\na;1\nb;2", "size,x,name\n1,9,a\n2,9,b"] {
        assert_eq!(sizes(file, &layout.or_in_order()).unwrap(), [1.0, 2.0], "{file}");
    }
    assert!(sizes("a\t1\nb\t2", &layout).unwrap_err().to_string().contains("no column"));
}
