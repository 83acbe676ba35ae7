use super::*;
use crate::note::Revisit;

#[test]
fn citations_are_files_symbols_or_neither() {
    use Citation::{Files, Symbol, Word};
    let total = Some(Symbol { file: Some("src/cart.py"), name: "Cart.total" });
    for (cite, expected) in [
        ("src/db/", Some(Files("src/db/"))),
        ("`cart.py`", Some(Files("cart.py"))),
        ("src/cart.py:42", Some(Files("src/cart.py"))),
        ("src/cart.py#L4-L9", Some(Files("src/cart.py"))),
        ("src/cart.py#Cart.total", total),
        ("src/cart.py::Cart.total()", total),
        ("src/cart.py: Cart.total", total),
        ("Cart::total", Some(Symbol { file: None, name: "Cart::total" })),
        ("Makefile", Some(Word("Makefile"))),
        ("https://example.com/a.md", None),
        ("../other/a.rs", None),
        ("SHOP-12", None),
        ("[[use-pnpm]]", None),
        ("the meeting of 3 May", None),
    ] {
        assert_eq!(Citation::parse(cite), expected, "{cite}");
    }
}

#[test]
fn conditions_are_checked_or_left_to_the_agent() {
    for (text, is_checked, is_for_the_agent) in [
        ("after 2027-03-01", true, false),
        ("After 2027-03", true, false),
        ("after the launch", false, true),
        ("exists src/payments/**", true, false),
        ("exists a better library", false, true),
        ("changed package.json", true, false),
        ("more than 20 migrations/*.sql", true, false),
        ("more than 20 files in src/jobs/", true, false),
        ("more than 1,000 users", true, true),
        ("more than 3 people work here", false, true),
        ("bank transfer is offered", false, true),
    ] {
        let revisit = Revisit::parse(text);
        let read = (revisit.sign.is_some(), revisit.is_for_the_agent());
        assert_eq!(read, (is_checked, is_for_the_agent), "{text}");
    }
    assert!(Revisit::parse("after 2027-13-01").is_bad_date());
    assert!(!Revisit::parse("after 10 sprints").is_bad_date());
}

#[test]
fn an_alternative_is_known_however_it_is_named() {
    let chosen = "Orders live in Postgres, behind the API.";
    for (rejected, prompt, expected) in [
        ("MongoDB: no transactions", "could we move orders to mongo?", true),
        ("MongoDB: no transactions", "wrap that in transactions", false),
        ("Redis or Memcached (one more service)", "add a memcached layer", true),
        ("Kafka, RabbitMQ, too heavy", "try RabbitMQ", true),
        ("Kafka, RabbitMQ, too heavy", "the page is too heavy", false),
        ("Redis for sessions", "is Redis faster?", true),
        ("Redis for sessions", "sessions expire too soon", false),
        ("a queue like RabbitMQ", "let's bring in rabbitmq", true),
        ("Storing totals as floats because of rounding", "make the total a float", true),
        ("Storing totals as floats", "store the file", false),
        ("a second Postgres cluster", "the Postgres query is slow", false),
        ("a public GraphQL API", "document the API", false),
        ("Vue.js", "rewrite it in vuejs", true),
        ("REST", "do the rest", false),
        ("REST", "expose it over REST", true),
        ("Go", "go on", false),
        ("C++", "write it in C", false),
        ("server-side rendering", "Should we render it server side?", true),
        ("MongoDB：没有事务", "改用mongodb吧", true),
        ("消息队列：太重", "加一个消息队列", true),
        ("消息队列：太重", "页面太重", false),
        ("", "anything", false),
    ] {
        let found = Wording::of(prompt).brings_up(rejected, chosen);
        assert_eq!(found, expected, "{rejected} / {prompt}");
    }
}

#[test]
fn a_sketch_sees_through_formatting_and_small_edits() {
    let text = |range: std::ops::Range<usize>| -> String {
        range.map(|n| format!("let value{n} = 'text';\n")).collect()
    };
    let lines = |range| Lines::of(text(range).lines());
    let sketch = LineSample::of(&lines(0..400));
    let formatted = text(0..400).replace('\'', "\"").replace(";\n", "\r\n  ");
    assert!(!sketch.is_mostly_gone_from(&Lines::of(formatted.lines())));
    assert!(!sketch.is_mostly_gone_from(&lines(80..500)));
    assert!(sketch.is_mostly_gone_from(&lines(320..700)));
    assert!(sketch.is_outgrown_by(&lines(0..1600)) && !sketch.is_outgrown_by(&lines(0..900)));
}
