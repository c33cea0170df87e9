"""The two small budgets from which Actual's chores start, and a long one. Amounts are in cents."""

from datetime import date, timedelta

from live_apps.chores import OTHER, TAUGHT

TODAY = date.today()
LONG = "long"
_SPENDING = [
    ("Corner Bakery", "Food", 640),
    ("City Water", "Bills", 3815),
    ("Green Grocer", "Food", 2390),
    ("Book Nook", "General", 1799),
    ("Metro Transit", "Travel", 275),
    ("Hill Pharmacy", "General", 1250),
    ("Noodle House", "Food", 1860),
    ("Bright Power", "Bills", 7420),
    ("Petal Florist", "Gifts", 3200),
    ("Star Cinema", "General", 1450),
    ("Harbour Fuel", "Travel", 4830),
    ("Toy Chest", "Gifts", 2115),
]


def _transactions(account, spending, cleared=()):
    """One a day, going back from yesterday."""
    return [
        {
            "account": account,
            "payee": payee,
            "category": category,
            "amount": -cents,
            "date": str(TODAY - timedelta(days=age)),
            "cleared": payee in cleared,
        }
        for age, (payee, category, cents) in enumerate(spending, 1)
    ]


BUDGETS = {
    TAUGHT: {
        "month": f"{TODAY:%Y-%m}",
        "accounts": {"Checking": 240000, "Wallet": 12000},
        "categories": ["Travel", "Gifts"],
        "budgeted": {"Food": 30000, "General": 15000, "Bills": 20000, "Travel": 9000, "Gifts": 8000},
        "transactions": _transactions("Checking", _SPENDING, cleared=["Corner Bakery"]),
    },
    OTHER: {
        "month": f"{TODAY:%Y-%m}",
        "accounts": {"Joint": 98000, "Wallet": 31000, "Checking": 175000},
        "categories": ["Gifts", "Pets", "Travel"],
        "budgeted": {"Food": 42000, "General": 11000, "Bills": 26000, "Travel": 14000, "Gifts": 9500, "Pets": 4000},
        "transactions": [
            *_transactions("Checking", _SPENDING[::-1], cleared=["Star Cinema", "Toy Chest"]),
            *_transactions("Wallet", [("Park Kiosk", "Food", 450), ("Vet Clinic", "Pets", 2600)]),
        ],
    },
}
# More than Actual loads at once. Three a day, and on one day the same fare fourteen times, which fills the screen.
_LONG = [
    *_transactions(
        "Checking", [(payee, category, cents + at) for at, (payee, category, cents) in enumerate(_SPENDING * 5)]
    )
    * 2,
    *_transactions("Checking", _SPENDING[::-1] * 5),
    *_transactions("Checking", _SPENDING)[4:5] * 14,
]
BUDGETS[LONG] = BUDGETS[TAUGHT] | {"transactions": _LONG}
