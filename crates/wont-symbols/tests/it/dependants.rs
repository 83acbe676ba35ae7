use wont_symbols::{Project, Source, dependants};

/// The first file defines the symbol. Those whose names begin with `yes` use it, and no others.
#[track_caller]
fn check(name: &str, files: &[(&str, &str)]) {
    let read = |path: &str| files.iter().find(|it| it.0 == path).map(|it| it.1.to_owned());
    let sources: Vec<Source> =
        files.iter().filter_map(|(path, text)| Source::parse(path, (*text).to_owned())).collect();
    let symbol = sources[0].symbols.iter().find(|it| it.full_name() == name).unwrap();
    let paths = files.iter().map(|it| it.0);
    let expected: Vec<&str> =
        paths.filter(|it| it.rsplit('/').next().unwrap().starts_with("yes")).collect();
    assert_eq!(dependants(symbol, files[0].0, &sources, &Project::new(&read)), expected);
}

#[test]
fn rust_paths() {
    check(
        "total",
        &[
            ("shop/src/cart/sums.rs", "pub fn total() {}"),
            ("shop/Cargo.toml", "[package]\nname = \"shop-core\""),
            ("shop/src/tax.rs", "pub fn total() {}"),
            ("shop/src/yes_listed.rs", "use crate::{cart::sums::{total as sum, other}};"),
            (
                "shop/src/yes_macro.rs",
                "use crate::cart::{self}; fn f() { println!(\"{}\", cart::total()) }",
            ),
            ("shop/src/cart/yes_glob.rs", "use super::sums::*; fn f() { total() }"),
            ("web/Cargo.toml", "[package]\nname = \"web\""),
            ("web/src/yes.rs", "fn f() { shop_core::cart::sums::total() }"),
            ("web/src/own.rs", "use crate::cart::sums::total;"),
            ("shop/src/rival.rs", "use crate::tax::total;"),
            ("shop/src/words.rs", "// total\nfn f(x: X) { let total = x.total(\"total\"); }"),
        ],
    );
}

#[test]
fn rust_members() {
    check(
        "Cart.len",
        &[
            ("src/cart.rs", "pub struct Cart; impl Cart { pub fn len(&self) {} }"),
            ("src/yes_typed.rs", "use crate::cart::Cart; fn f(cart: &Cart) { cart.len() }"),
            ("src/yes_path.rs", "use crate::cart::Cart; fn f() { all.map(Cart::len) }"),
            ("src/vector.rs", "use crate::cart::Cart; fn f(carts: Vec<Cart>) { carts.len() }"),
        ],
    );
    check(
        "Pay.pay",
        &[
            ("src/pay.rs", "pub trait Pay { fn pay(&self); }"),
            ("src/yes.rs", "use crate::pay::Pay; impl Pay for Card { fn pay(&self) {} }"),
            ("src/own.rs", "impl Bill { fn pay(&self) {} }"),
        ],
    );
}

#[test]
fn script_imports() {
    check(
        "total",
        &[
            ("packages/shop/src/cart/sums.ts", "export function total() {}"),
            ("packages/shop/package.json", r#"{"name": "@acme/shop"}"#),
            ("packages/shop/src/tax.ts", "export const total = 1"),
            ("packages/shop/src/yes_relative.ts", "import { total as sum } from './cart/sums.js'"),
            ("packages/shop/src/yes_barrel.tsx", "import * as cart from './cart'; cart.total()"),
            ("packages/shop/src/yes_alias.ts", "import { total } from '@/cart/sums'"),
            ("packages/shop/src/yes_required.js", "const { total } = require('./cart/sums')"),
            ("packages/shop/src/rival.ts", "import { total } from './tax'"),
            ("packages/shop/src/foreign.ts", "import { total } from 'sums'; order.total"),
        ],
    );
    check(
        "total",
        &[
            ("shop/sums.ts", "export function total() {}"),
            ("shop/package.json", r#"{"name": "@acme/shop"}"#),
            ("web/yes.ts", "import { total } from '@acme/shop'"),
            ("web/copy.ts", "import { total } from './sums'"),
            ("web/other.ts", "import { total } from '@acme/shopping'"),
            ("shopping/index.ts", "export function total() {}"),
            ("shopping/package.json", r#"{"name": "@acme/shopping"}"#),
        ],
    );
    check(
        "default",
        &[
            ("src/Page/index.jsx", "export default () => null"),
            ("src/yes.jsx", "import Home from './Page'"),
            ("src/named.jsx", "import { title } from './Page'; import Other from './Other'"),
        ],
    );
}

#[test]
fn python_imports() {
    check(
        "dumps",
        &[
            ("src/shop/json.py", "def dumps(): ..."),
            ("src/shop/__init__.py", ""),
            ("src/shop/yes_relative.py", "def f():\n    from .json import dumps"),
            ("src/shop/yes_module.py", "from . import json\njson.dumps()"),
            ("tests/yes_dotted.py", "import shop.json\nshop.json.dumps()"),
            ("tests/yes_star.py", "from shop.json import *\ndumps()"),
            ("src/shop/standard.py", "import json\njson.dumps()"),
            ("src/shop/words.py", "'dumps'  # dumps"),
        ],
    );
    check(
        "Cart.add",
        &[
            ("cart.py", "class Cart:\n    def add(self): ..."),
            ("yes_made.py", "from cart import Cart\nmine = Cart()\nmine.add()"),
            (
                "yes_child.py",
                "from cart import Cart\nclass Big(Cart):\n    def f(self): self.add()",
            ),
            ("sets.py", "from cart import Cart\nseen = set()\nseen.add(Cart())"),
        ],
    );
}

#[test]
fn what_another_module_passes_on() {
    check(
        "Cart",
        &[
            ("shop/cart.py", "class Cart: ..."),
            ("shop/base/cart.py", "class Cart: ..."),
            ("shop/yes_relay.py", "from .cart import Cart"),
            ("tests/yes.py", "from shop.yes_relay import Cart"),
            ("tests/rival.py", "from shop.base.cart import Cart"),
        ],
    );
    check(
        "addItem",
        &[
            ("cart/items.ts", "export function addItem() {}"),
            ("cart/package.json", r#"{"name": "@acme/cart"}"#),
            ("web/yes.ts", "import { cart as c } from '@acme/core'; c.addItem()"),
            ("web/foreign.ts", "import { menu } from '@other/core'; menu.addItem()"),
        ],
    );
}

#[test]
fn members_whose_receiver_has_no_stated_type() {
    check(
        "Cart.addItem",
        &[
            ("src/cart.ts", "export class Cart { addItem() {} }"),
            ("src/yes_heir.ts", "class Gift extends Basket { f() { this.addItem() } }"),
            ("far/menu.ts", "class Menu extends Widget { f() { this.addItem() } }"),
        ],
    );
    check(
        "Cart.clear",
        &[
            ("shop/cart.py", "class Cart:\n    def clear(self): ..."),
            ("shop/yes.py", "def f(user): user.old_cart.clear()"),
            ("shop/other.py", "def f(user): user.gocart.clear()"),
            ("shop/modules.py", "from shop.clear import all"),
        ],
    );
}

#[test]
fn go_packages() {
    let go_mod = ("go.mod", "module example.com/shop/v2\n");
    check(
        "New",
        &[
            ("cart/cart.go", "package cart\nfunc New() {}"),
            go_mod,
            ("cart/yes_test.go", "package cart\nfunc f() { New() }"),
            ("cart/errors.go", "package cart\nimport \"errors\"\nfunc f() { errors.New() }"),
            (
                "web/yes.go",
                "package web\nimport c \"example.com/shop/v2/cart\"\nfunc f() { c.New() }",
            ),
            (
                "web/other.go",
                "package web\nimport \"example.com/other/cart\"\nfunc f() { cart.New() }",
            ),
        ],
    );
    check(
        "Cart.Name",
        &[
            ("cart/cart.go", "package cart\ntype Cart struct { Name string }"),
            go_mod,
            ("cart/yes_literal.go", "package cart\nvar c = &Cart{Name: \"a\"}"),
            ("cart/yes_typed.go", "package cart\nfunc f(c *Cart) { print(c.Name) }"),
            (
                "cart/user.go",
                "package cart\nfunc f(u User, c Cart) { print(u.Name, User{Name: 1}) }",
            ),
        ],
    );
}

#[test]
fn a_symbol_that_keeps_its_name_has_only_moved() {
    let text = "package cart\nfunc Total() {}";
    let moved = |home: &str, to: &str, text: &str| {
        let sources = [Source::parse(to, text.to_owned()).unwrap()];
        wont_symbols::has_moved(&sources[0].symbols[0], home, &sources)
    };
    assert!(moved("cart/a.go", "cart/b.go", text) && !moved("cart/a.go", "tax/a.go", text));
    assert!(moved("src/cart.rs", "src/cart/mod.rs", "pub fn total() {}"));
    assert!(!moved("src/cart.rs", "src/tax.rs", "pub fn total() {}"));
}
