"""Everyday chores in Actual Budget."""

from live_apps.actual.app import ACTUAL
from live_apps.actual.budgets import TODAY
from live_apps.chores import Chore
from live_apps.looking import after


def _open_budget(phone):
    phone.open_app(ACTUAL.package, fresh=True)
    phone.wait_for("Usual Expenses", timeout=60)


def _open_account(phone, name):
    _open_budget(phone)
    phone.tap("Accounts")
    phone.tap(name)


def _cents(amount):
    return round(float(amount) * 100)


def _budgeted(category):
    return f"budgeted/{TODAY:%Y%m}/{category}"


def _transaction(state, payee):
    return next(fact for fact in state if fact.startswith(f"transaction/Checking/{payee}/"))


def add_expense(phone, values):
    _open_budget(phone)
    phone.tap("Transaction", exact=True)
    phone.wait_for("New Transaction")
    phone.type_text(values["amount"])
    phone.key("enter")
    for row in ("Payee", "Category", "Account"):
        phone.tap(role="button", below=row)
        phone.tap(values[row.lower()], role="button")
    phone.tap("Add transaction")


def expense_added(before, values):
    added = {"date": str(TODAY), "category": values["category"], "cleared": False, "notes": ""}
    return {f"transaction/{values['account']}/{values['payee']}/{-_cents(values['amount'])}": added}


def set_budget(phone, values):
    _open_budget(phone)
    phone.tap(label=f"Open budget menu for {values['category']} category")
    phone.type_text(values["amount"])
    phone.key("enter")


def move_money(phone, values):
    _open_budget(phone)
    phone.tap(label=f"Open balance menu for {values['source']} category")
    phone.tap("Transfer to another category")
    phone.type_text(values["amount"], role="field")
    phone.tap(role="button", below="To:")
    phone.tap(values["target"], role="button")
    phone.tap("Transfer", exact=True)


def money_moved(before, values):
    source, target, cents = _budgeted(values["source"]), _budgeted(values["target"]), _cents(values["amount"])
    return {source: before[source] - cents, target: before[target] + cents}


def read_balance(phone, values):
    _open_account(phone, values["account"])
    phone.wait_for("Uncleared")
    phone.read_text(below="Balance")


def balance(before, values):
    rows = [fact.split("/") for fact in before if fact.startswith(f"transaction/{values['account']}/")]
    return f"{sum(int(row[-1]) for row in rows) / 100:,.2f}"


def mark_cleared(phone, values):
    """The tree does not give the switch's state. The first tap only takes the focus from the amount."""
    _open_account(phone, "Checking")
    phone.tap(values["payee"])
    phone.tap("Amount")
    phone.tap(ref=after(phone, "Cleared")[0].ref)
    phone.tap("Save changes")


def marked_cleared(before, values):
    fact = _transaction(before, values["payee"])
    return {fact: before[fact] | {"cleared": True}}


def delete_expense(phone, values):
    _open_account(phone, "Checking")
    phone.scroll_until(values["payee"])
    phone.tap(values["payee"])
    phone.tap("Delete transaction")
    phone.tap("Delete", exact=True)


def add_account(phone, values):
    _open_budget(phone)
    phone.tap("Accounts")
    phone.tap("Add account")
    phone.tap("Create local account")
    phone.type_text(values["name"], label="Name:", role="field")
    phone.tap(id="offbudget")
    phone.type_text(values["balance"], label="Balance:", role="field")
    phone.tap("Create", exact=True)


def account_added(before, values):
    opening = {"date": str(TODAY), "category": None, "cleared": True, "notes": ""}
    return {
        f"account/{values['name']}": "off budget",
        f"transaction/{values['name']}/Starting Balance/{_cents(values['balance'])}": opening,
    }


def note_category(phone, values):
    _open_budget(phone)
    phone.tap(values["category"], exact=True)
    phone.tap("Edit notes")
    phone.type_text(values["note"], role="field")
    phone.tap("Save notes")


def hide_category(phone, values):
    _open_budget(phone)
    phone.tap(values["category"], exact=True)
    phone.tap("Menu", exact=True)
    phone.tap("Hide")


CHORES = [
    Chore(
        "actual-add-expense",
        ACTUAL,
        add_expense,
        expense_added,
        values={"amount": "12.50", "payee": "Green Grocer", "category": "Food", "account": "Checking"},
        other_values={"amount": "7.25", "payee": "Book Nook", "category": "Gifts", "account": "Wallet"},
    ),
    Chore(
        "actual-set-budget",
        ACTUAL,
        set_budget,
        lambda before, values: {_budgeted(values["category"]): _cents(values["amount"])},
        values={"category": "Food", "amount": "350.00"},
        other_values={"category": "Travel", "amount": "62.40"},
    ),
    Chore(
        "actual-move-money",
        ACTUAL,
        move_money,
        money_moved,
        values={"source": "General", "target": "Food", "amount": "25.00"},
        other_values={"source": "Food", "target": "Gifts", "amount": "18.50"},
    ),
    Chore(
        "actual-read-balance",
        ACTUAL,
        read_balance,
        reads=balance,
        values={"account": "Checking"},
        other_values={"account": "Wallet"},
    ),
    Chore(
        "actual-mark-cleared",
        ACTUAL,
        mark_cleared,
        marked_cleared,
        values={"payee": "City Water"},
        other_values={"payee": "Star Cinema"},  # It is cleared already.
    ),
    Chore(
        "actual-delete-expense",
        ACTUAL,
        delete_expense,
        lambda before, values: {_transaction(before, values["payee"]): None},
        values={"payee": "Petal Florist"},
        other_values={"payee": "City Water"},
    ),
    Chore(
        "actual-add-account",
        ACTUAL,
        add_account,
        account_added,
        values={"name": "Pension", "balance": "5200"},
        other_values={"name": "House fund", "balance": "830.50"},
    ),
    Chore(
        "actual-note-category",
        ACTUAL,
        note_category,
        lambda before, values: {f"note/{values['category']}": values["note"]},
        values={"category": "Gifts", "note": "Two birthdays in May"},
        other_values={"category": "Bills", "note": "Water goes up in spring"},
    ),
    Chore(
        "actual-hide-category",
        ACTUAL,
        hide_category,
        lambda before, values: {f"category/{values['category']}": "hidden"},
        values={"category": "Travel"},
        other_values={"category": "Pets"},
    ),
]
