use wont_symbols::{Source, changes};

/// What each replacement does to the public symbols: `-` removed, `!` signature, `~` body.
#[track_caller]
fn check(path: &str, text: &str, cases: &[(&str, &str, &str)]) {
    let before = Source::parse(path, text.to_owned()).unwrap();
    for (old, new, expected) in cases {
        assert!(text.contains(old), "{old}");
        let after = Source::parse(path, text.replace(old, new)).unwrap();
        let public = changes(&before, &after).into_iter().filter(|it| it.symbol.is_public);
        let found: Vec<String> = public
            .map(|it| format!("{}{}", ["-", "!", "~"][it.effect as usize], it.symbol.full_name()))
            .collect();
        assert_eq!(found.join(" "), *expected, "{old} → {new}");
    }
}

#[test]
fn rust() {
    let text = "pub use tax::Rate;\npub const LIMIT: u32 = 9;\n#[derive(Debug)]\npub struct Cart { pub items: u32, cache: u8 }\n\
        pub enum State { Open }\nimpl Cart { pub fn total(&self, tax: u32) -> u32 { tax } fn round(n: u8) {} }\n\
        pub trait Pay { fn pay(&self); }\n#[cfg(test)]\nmod tests { pub fn helper(a: i8) {} }";
    check(
        "src/cart.rs",
        text,
        &[
            ("tax: u32", "tax: u64", "!Cart.total"),
            ("&self, tax: u32)", "\n  &self, // the cart\n  mut tax: u32,\n)", "~Cart.total"),
            ("pub fn total", "pub(crate) fn total", "~Cart.total"),
            ("{ tax }", "{ tax + 1 }", "~Cart.total"),
            ("pub fn total", "fn total", "-Cart.total"),
            ("n: u8", "n: u16", ""),
            ("a: i8", "a: i16", ""),
            ("= 9", "= 10", "~LIMIT"),
            ("cache: u8", "cache: u16", "~Cart"),
            ("Debug", "Clone", "~Cart"),
            ("items: u32", "items: u64", "~Cart !Cart.items"),
            ("{ Open }", "{ Open, Paid }", "!State"),
            ("fn pay(&self);", "fn pay(&self); fn log(&self) {}", "~Pay"),
            ("pub enum State { Open }", "", "-State"),
            ("pub enum State { Open }", "pub use state::State;", ""),
            ("pub use tax::Rate;", "", "-Rate"),
        ],
    );
}

#[test]
fn typescript() {
    let text = "export interface Item { price: number }\nexport const total = (items: Item[], unit = 'c') => items.length;\n\
        function round(n) { return <number>n }\nfunction tax(n) {}\nexport { tax };\n\
        export class Cart { constructor(id) {} add(item) {} private drop(all) {} }\nexport type Mode = 'a' | 'b';";
    check(
        "src/cart.ts",
        text,
        &[
            ("items: Item[]", "items: Item[], rate: number", "!total"),
            ("items.length", "0", "~total"),
            ("'c'", "\"c\"", ""),
            ("round(n)", "round(n, m)", ""),
            ("tax(n)", "tax(n, m)", "!tax"),
            ("export { tax };", "", "-tax"),
            ("price: number", "price: number; note?: string", "~Item"),
            ("price: number", "price: number; name: string", "!Item"),
            ("constructor(id)", "constructor(id, user)", "!Cart"),
            ("add(item)", "put(item)", "~Cart -Cart.add"),
            ("drop(all)", "drop()", "~Cart"),
            ("'a' | 'b'", "'a'", "!Mode"),
        ],
    );
}

#[test]
fn javascript() {
    let text = "function total(items) { return <b>{items}</b> }\nfunction round(n) {}\n\
        module.exports = { total, tax(rate) {} };\nexports.fee = function (kind) {};";
    check(
        "cart.js",
        text,
        &[
            ("total(items)", "total(items, tax)", "!total"),
            ("<b>{items}</b>", "null", "~total"),
            ("round(n)", "round()", ""),
            ("tax(rate)", "tax()", "!tax"),
            ("(kind)", "(kind, day)", "!fee"),
            ("{ total, ", "{ ", "-total"),
        ],
    );
    let text = "export default function Page({ id }) { return 1 }";
    check(
        "page.jsx",
        text,
        &[("{ id }", "{ id, user }", "!default"), ("Page", "Home", "~default")],
    );
}

#[test]
fn python() {
    let text = "RATE = 20\n\n@cache\ndef total(items):\n    return 1\n\ndef _round(n):\n    pass\n\n\
        class Cart:\n    owner: str\n    def __init__(self):\n        pass\n    def size(self):\n        return 0\n";
    check(
        "cart.py",
        text,
        &[
            ("total(items)", "total(items, tax)", "!total"),
            ("return 1", "raise Empty()", "~total"),
            ("return 1", "# one\n    return 1", ""),
            ("@cache\n", "", "~total"),
            ("_round(n)", "_round()", ""),
            ("= 20", "= 21", "~RATE"),
            ("RATE = 20", "", "-RATE"),
            ("RATE = 20", "from tax import RATE", ""),
            ("__init__(self)", "__init__(self, id)", "!Cart"),
            ("owner: str", "owner: str\n    shop: str", "!Cart"),
            ("    def size", "    @property\n    def size", "~Cart !Cart.size"),
            ("\n", "\r\n", ""),
        ],
    );
}

#[test]
fn go() {
    let text = "package cart\nconst Limit = 9\ntype Cart struct {\n Items int `json:\"items\"`\n}\n\
        type Payer interface {\n Pay() error\n}\nfunc (c *Cart) Total(tax int) int { return 1 }\nfunc round(n int) {}\nfunc New() {}\n";
    check(
        "cart.go",
        text,
        &[
            ("tax int", "tax float64", "!Cart.Total"),
            ("(c *Cart)", "(cart *Cart)", "~Cart.Total"),
            ("n int", "n int64", ""),
            ("= 9", "= 10", "~Limit"),
            (" Items int", " Note string\n Items int", "~Cart"),
            ("Items int", "Items uint", "~Cart !Cart.Items"),
            ("Pay() error", "Pay() error\n Refund()", "!Payer"),
            ("func New", "func Make", "-New"),
        ],
    );
}

#[test]
fn a_half_finished_edit_removes_nothing() {
    let text = "pub fn first() { one() }\npub fn second() {}\npub fn third() {}\n";
    let before = Source::parse("a.rs", text.to_owned()).unwrap();
    let after = Source::parse("a.rs", text.replace("{ one() }", "{ if one() {")).unwrap();
    assert!(changes(&before, &after).iter().all(|it| it.effect == wont_symbols::Effect::Body));
}
