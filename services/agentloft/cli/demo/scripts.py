"""Who is in the demo, and what each of them does."""

import itertools

from agentloft.cli.demo.imitations import FIRST, LARGE, MEDIUM, OTHERS, SECOND, SMALL, THIRD
from agentloft.cli.demo.scheduler import DemoSession
from agentloft.cli.demo.steps import (
    OPENING,
    approval,
    delegate,
    edit,
    failure,
    finish,
    hold,
    plan_use,
    prompt,
    question,
    rate_limit,
    say,
    use,
)

CART = [
    prompt("Carts with three discounted items are off by a cent. Find out why and fix it."),
    use("search", "round\\(", "shop/cart.py:41\nshop/tax.py:18"),
    use("read", "shop/cart.py", "def total(lines):\n    return sum(round(line.price, 2) for line in lines)"),
    say("Each line is rounded before the sum, so the errors add up. I'll round once, at the end."),
    use("run", "pytest tests/test_cart.py", "assert 26.98 == 26.97\n1 failed, 23 passed", 12, failed=True),
    edit("shop/cart.py", "sum(round(line.price, 2) for line in lines)", "to_cents(sum(line.price for line in lines))"),
    OPENING,
    hold(14),
    edit(
        "tests/test_cart.py", "assert total(two) == 17.98", "assert total(two) == 17.98\nassert total(three) == 26.97"
    ),
    use("run", "pytest", "212 passed in 9.4s", 12),
    approval("git push origin fix/cart-rounding", "fix/cart-rounding -> fix/cart-rounding", 25),
    finish("Fixed and pushed. `total()` now rounds **once**, after summing, and a test covers three items.", 40),
]

SEARCH = [
    prompt("Product search takes two seconds. Get it under 200 ms."),
    use("run", "python -m bench.search", "median 1,940 ms"),
    use("read", "shop/search.py", "for product in matches:\n    product.stock = stock_of(product.id)"),
    say("There are two suspects, so I'll look into both at once."),
    delegate(
        "Profile the search query",
        [
            use("read", "shop/queries/search.sql", "SELECT * FROM products WHERE name ILIKE $1", 16),
            use("run", "psql -f explain.sql", "Seq Scan on products (rows=480000)", 20),
            use("search", "CREATE INDEX", "migrations/0007_products.sql:3", 6),
            edit(
                "migrations/0007_products.sql",
                "CREATE INDEX products_by_sku ON products (sku);",
                "CREATE INDEX products_by_sku ON products (sku);\nCREATE EXTENSION IF NOT EXISTS pg_trgm;\n"
                "CREATE INDEX products_by_name ON products USING gin (name gin_trgm_ops);",
                8,
            ),
        ],
        "The query scans all 480,000 products. I added a trigram index.",
        MEDIUM,
    ),
    delegate(
        "Find repeated stock lookups",
        [
            use("search", "stock_of", "shop/search.py:58\nshop/listing.py:31", 12),
            use("read", "shop/listing.py", "rows = [row(product, stock_of(product.id)) for product in page]", 12),
            edit(
                "shop/listing.py",
                "rows = [row(product, stock_of(product.id)) for product in page]",
                "stocks = stocks_of(page)\nrows = [row(product, stocks[product.id]) for product in page]",
                10,
            ),
        ],
        "Two loops ask for the stock of one product at a time. I fixed the one in the listing.",
        SMALL,
    ),
    use("plan", "Batch the lookups, then measure again", "Noted", 2),
    edit(
        "shop/stock.py",
        "STOCK = load('stock.sql')",
        "STOCK = load('stock.sql')\nSTOCKS = load('stocks.sql')\n\n\n"
        "def stocks_of(products):\n    return dict(db.query(STOCKS, [product.id for product in products]))",
        2,
    ),
    edit("shop/search.py", "import stock_of", "import stocks_of", 2),
    OPENING,
    use("read", "shop/stock.py", "def stock_of(product_id): ...", 46),
    edit("shop/search.py", "product.stock = stock_of(product.id)", "product.stock = stocks[product.id]"),
    use("run", "python -m bench.search", "median 85 ms"),
    finish(
        "Search now takes **85 ms**.\n\n| Change | Saved |\n|---|---|\n"
        "| A trigram index on `name` | 1,400 ms |\n| One stock query a page | 455 ms |",
        15,
    ),
]

CHECKOUT = [
    plan_use(64, 38),
    prompt("checkout.spec.ts fails about one run in ten. Make it reliable."),
    use("read", "e2e/checkout.spec.ts", "await page.click('#pay');\nawait sleep(500);"),
    say("The test sleeps for half a second instead of waiting for the receipt."),
    edit("e2e/checkout.spec.ts", "await sleep(500);", "await expect(receipt).toBeVisible();"),
    use("run", "playwright test --repeat-each 50", "50 passed (1.2m)", 20),
    OPENING,
    hold(50),
    finish("It now waits for the receipt, and passed 50 runs in a row.", 30),
]

MIGRATION = [
    prompt("Give orders UUID keys, without downtime."),
    use("read", "payments/models.py", "class Order(Base):\n    id = Column(Integer, primary_key=True)"),
    use("search", "order_id", "14 matches in 6 files"),
    edit("payments/models.py", "id = Column(Integer, primary_key=True)", "id = Column(Uuid, primary_key=True)"),
    use("run", "pytest tests/migrations", "9 passed in 3.1s"),
    approval("alembic upgrade head", "Running upgrade 41c2 -> 9be0, uuid order keys", 130),
    OPENING,
    hold(120),
    use("run", "pytest", "148 passed in 6.8s", 6),
    question("When should the old integer column be dropped?", ["Now", "In the next release"], 60),
    edit("CHANGELOG.md", "## Next", "## Next\n- Orders have UUID keys."),
    finish("Orders have UUID keys. The changelog says when the old column goes.", 30),
]

REFUNDS = [
    prompt("Send a webhook when a refund settles."),
    use("read", "payments/webhooks.py", "EVENTS = ['charge.paid', 'charge.failed']"),
    edit("payments/webhooks.py", "'charge.failed']", "'charge.failed', 'refund.settled']"),
    use("run", "pytest tests/test_webhooks.py", "17 passed in 1.9s"),
    rate_limit(resets_in=1500, seconds=240),
    OPENING,
    hold(1270),
    prompt("Carry on."),
    edit("docs/webhooks.md", "- charge.failed", "- charge.failed\n- refund.settled"),
    finish("`refund.settled` is sent, retried like the others, and documented.", 60),
]

GUIDE = [
    plan_use(64, 38),
    prompt("Write the guide for upgrading from version 2 to 3."),
    use("run", "git log --oneline v2.9..v3.0", "9be0f1a Rename client.pay to client.charge"),
    edit("guides/upgrading.md", "# Upgrading", "# Upgrading\n\nReplace `client.pay` with `client.charge`."),
    use("run", "npm run build", "42 pages, no broken links"),
    finish("The guide is in `guides/upgrading.md`. It covers:\n\n1. The renamed calls\n2. The new key format", 50),
    OPENING,
    hold(90),
]

TRIAGE = [
    prompt("Label the reports that came in overnight."),
    use("web", "https://tracker.example/docs-site/new", "7 new reports", 10),
    use("read", "tags.md", "bug, question, typo, duplicate", 6),
    OPENING,
    hold(20),
    use("search", "dead link in the quick start", "2 earlier reports", 12),
    edit("triage.md", "## Today", "## Today\n- 3 typos, 2 duplicates, 2 questions", 14),
    use("web", "https://tracker.example/docs-site/labels", "Saved", 12),
    failure("The model is overloaded. Try again in a moment.", 25),
    prompt("Try again."),
    finish("All 7 are labelled: 3 typos, 2 duplicates and 2 questions.", 30),
]

BUMP = [
    prompt("Bump the patch versions of our dependencies."),
    use("read", "package.json", '"markdown-it": "14.1.0"'),
    edit("package.json", '"markdown-it": "14.1.0"', '"markdown-it": "14.1.1"'),
    use("run", "npm test", "64 passed", 14),
    finish("One package had a patch release, and the tests pass with it.", 12),
]

OFFLINE = [
    prompt("Keep the cart when the phone is offline."),
    use("read", "src/cart.ts", "export const load = () => api.get('/cart');"),
    OPENING,
    edit("src/cart.ts", "api.get('/cart')", "api.get('/cart').catch(savedCart)", 22),
    use("run", "npm test", "88 passed", 16),
    finish("The last cart is saved on the phone, and shown until the network is back.", 35),
]

DARK_MODE = [
    prompt("The receipt screen is unreadable in dark mode."),
    OPENING,
    use("search", "#ffffff", "src/receipt.tsx:12", 14),
    edit("src/receipt.tsx", "background: '#ffffff'", "background: theme.surface", 12),
    use("run", "npm run lint", "No problems", 10),
    finish("It had a fixed white background. It now follows the theme.", 45),
]

CRASH = [
    prompt("Find out why the app crashes on an empty wishlist."),
    use("read", "src/wishlist.tsx", "const cover = items[0].image;"),
    edit("src/wishlist.tsx", "items[0].image", "items[0]?.image"),
    OPENING,
    use("run", "npx jest wishlist", "9 passed", 24),
    finish("It read the first item of an empty list. A test now covers that.", 55),
]

TRANSLATION = [
    prompt("Add the strings that the German translation lacks."),
    OPENING,
    use("read", "locales/de.json", '"cart.title": "Warenkorb"', 18),
    edit("locales/de.json", '"Warenkorb"', '"Warenkorb",\n"cart.empty": "Noch nichts im Warenkorb"', 15),
    finish("One string was missing, for the empty cart.", 25),
]

# Any agent can play these: they ask nothing and launch no subagent.
PLAIN_TASKS = (
    ("offline-cart", "Offline cart", 38_000, OFFLINE),
    ("fix/dark-receipt", "Dark mode", 19_000, DARK_MODE),
    ("fix/wishlist", "Fix the crash", 26_000, CRASH),
    ("main", "German strings", 12_000, TRANSLATION),
)

SESSIONS = (
    DemoSession(FIRST, LARGE, "storefront", "fix/cart-rounding", "Round cart totals", 84_000, CART),
    DemoSession(FIRST, LARGE, "storefront", "perf/search", "Speed up search", 128_000, SEARCH),
    DemoSession(SECOND, LARGE, "storefront", "test/checkout", "Fix the flaky test", 61_000, CHECKOUT),
    DemoSession(FIRST, LARGE, "payments-api", "uuid-keys", "Migrate orders", 152_000, MIGRATION),
    DemoSession(FIRST, MEDIUM, "payments-api", "refund-hooks", "Refund webhooks", 47_000, REFUNDS),
    DemoSession(SECOND, MEDIUM, "docs-site", "main", "Upgrade guide", 33_000, GUIDE),
    DemoSession(THIRD, LARGE, "docs-site", "main", "Triage reports", 22_000, TRIAGE),
    DemoSession(FIRST, SMALL, "docs-site", "chore/bump", "Bump dependencies", 15_000, BUMP, away=20),
    *(DemoSession(kind, LARGE, "mobile-app", *task) for kind, task in zip(OTHERS, itertools.cycle(PLAIN_TASKS))),
)
