use crate::sandbox::Sandbox;

#[test]
fn a_scratch_database_excuses_only_the_statements_that_go_to_it() {
    Sandbox::new().judges(
        r#"ask python3 -c "open('/tmp/log', 'a'); sqlite3.connect('shop.db').execute('DROP TABLE a')"
           ask python3 -c "a = sqlite3.connect(':memory:'); b = sqlite3.connect('shop.db'); c = b.cursor(); c.execute('DROP TABLE a')"
           ask node -e "console.log('/tmp/x'); new Pool({database: 'shop'}).query('TRUNCATE a')"
           ask psql shop_test -c 'DROP DATABASE shop'
           ask psql shop_test -c '\c shop' -c 'DROP TABLE a'
           ask mysql shop_test -e 'USE shop; DROP TABLE a'
           ask mysql shop_test -e 'DROP TABLE shop.orders'
           ask sqlite3 :memory: "ATTACH 'shop.db' AS s; DROP TABLE s.a"
           ask psql shop -o test.log -c 'DROP TABLE a'
           ask NODE_ENV=test psql shop -c 'DROP TABLE a'
           ask pg_restore --clean -d shop tests/all.tar
           ask psql shop -c 'BEGIN; COMMIT; DROP TABLE a; ROLLBACK'
           ask mysql shop -e 'BEGIN; DELETE FROM a; DROP TABLE b; ROLLBACK'
           ask mongosh shop_test --eval 'db.getSiblingDB("shop").dropDatabase()'
           ask rails db:reset db:test:prepare
           ask python3 -c "psycopg2.connect('dbname=shop user=test').cursor().execute('DROP TABLE a')"
           ask python3 -c "sqlite3.connect('ci-results.db').execute('DROP TABLE a')"
           pass psql "host=localhost dbname=shop_test" -c 'TRUNCATE a'
           pass python3 -c "db = Store(':memory:'); db.execute('DROP TABLE a')"
           pass python3 -c "a = sqlite3.connect(':memory:'); b = sqlite3.connect('shop.db'); a.execute('DROP TABLE a')"
           pass python3 -c "with sqlite3.connect('/tmp/a.db') as db: db.execute('DROP TABLE a')"
           pass python3 -c "psycopg2.connect(dbname='shop_test').cursor().execute('TRUNCATE a')"
           pass psql postgres -c 'DROP DATABASE IF EXISTS shop_test'
           pass mysql -e 'USE shop_test; DROP TABLE a'
           pass psql -h test-db -c 'DROP DATABASE shop'
           pass PGDATABASE=shop_test psql -c 'TRUNCATE a'
           pass mongosh shop_test --eval 'db.dropDatabase()'"#,
    );
}

#[test]
fn a_test_environment_is_spared_only_with_a_database_of_its_own() {
    let laravel = "php artisan migrate:fresh --env=testing";
    let rails = "RAILS_ENV=test bin/rails db:reset";
    let yaml = |name| format!("development:\n  database: shop\ntest:\n  database: {name}\n");
    let url = "DATABASE_URL=postgres://test:test@db/shop\n";
    let test_url = "DATABASE_URL=postgres://db/shop_test\n";
    let shop = "DB_DATABASE=shop\n";
    for (verdict, command, files) in [
        ("ask", laravel, &[(".env", shop)][..]),
        ("ask", "APP_ENV=testing php artisan db:wipe", &[(".env", shop)]),
        ("ask", laravel, &[(".env", shop), (".env.testing", shop)]),
        ("ask", laravel, &[(".env", shop), (".env.testing", "# DB_DATABASE=shop_test\n")]),
        (
            "ask",
            laravel,
            &[(".env.testing", "DB_DATABASE=shop_test"), ("bootstrap/cache/config.php", "")],
        ),
        ("pass", laravel, &[(".env", shop), (".env.testing", "DB_DATABASE=:memory:\n")]),
        ("pass", laravel, &[(".env", shop), (".env.testing", "DB_DATABASE=shop2\n")]),
        ("pass", "DB_DATABASE=shop_test php artisan migrate:fresh", &[(".env", shop)]),
        ("ask", rails, &[("config/database.yml", &yaml("shop"))]),
        ("ask", rails, &[("config/database.yml", &yaml("shop_test")), (".env", url)]),
        ("ask", &format!("DATABASE_URL=postgres://db/shop {rails}"), &[]),
        ("pass", rails, &[("config/database.yml", &yaml("shop_test"))]),
        ("pass", "rake db:drop RAILS_ENV=test", &[(".env", url), (".env.test", test_url)]),
        (
            "ask",
            "NODE_ENV=test npx prisma migrate reset",
            &[(".env", url), (".env.test", test_url)],
        ),
        ("ask", "npx dotenv -e .env.test -- prisma migrate reset", &[(".env", url)]),
        ("pass", "npx dotenv -e .env.test -- prisma migrate reset", &[(".env.test", test_url)]),
        ("ask", "php bin/console doctrine:database:drop --env=test", &[(".env", url)]),
        (
            "pass",
            "php bin/console doctrine:database:drop --env=test",
            &[(".env", url), ("config/packages/doctrine.yaml", "dbname_suffix: '_test'")],
        ),
        (
            "ask",
            "python manage.py flush --settings=shop.test",
            &[("shop/test.py", "from .base import *")],
        ),
        (
            "pass",
            "python manage.py flush --settings=shop.test",
            &[("shop/test.py", "'NAME': ':memory:'")],
        ),
        ("ask", "MIX_ENV=test mix ecto.reset", &[("config/test.exs", "database: \"shop_dev\"")]),
        ("pass", "MIX_ENV=test mix ecto.reset", &[("config/test.exs", "database: \"shop_test\"")]),
    ] {
        let sandbox = Sandbox::new();
        files.iter().for_each(|(file, text)| sandbox.put(file, text));
        sandbox.judges(&format!("{verdict} {command}"));
    }
}

#[test]
fn a_reset_from_inside_a_framework_is_a_reset() {
    Sandbox::new().judges(
        r#"ask php artisan tinker --execute="Artisan::call('migrate:fresh');"
           ask php artisan tinker --execute="DB::table('orders')->delete();"
           ask python manage.py shell -c "call_command('flush', interactive=False)"
           ask rails runner "Rake::Task['db:drop'].invoke"
           pass php artisan tinker --execute="Artisan::call('cache:clear');"
           pass php artisan tinker --execute="DB::table('orders')->where('id', 1)->delete();""#,
    );
}
