// A budget as facts. A transaction is known by its account, payee and amount.
async () => {
  const all = async (table, fields = "*") => (await $query($q(table).select(fields))).data;
  const facts = {}, names = {};
  const add = (key, value) => key in facts ? add(`${key} again`, value) : facts[key] = value;
  for (const row of await all("accounts")) {
    add(`account/${names[row.id] = row.name}`, row.closed ? "closed" : row.offbudget ? "off budget" : "on budget");
  }
  for (const row of await all("category_groups")) add(`group/${names[row.id] = row.name}`, row.hidden ? "hidden" : "shown");
  for (const row of await all("categories")) add(`category/${names[row.id] = row.name}`, row.hidden ? "hidden" : names[row.group]);
  for (const row of await all("payees")) {
    names[row.id] = row.name;
    if (!row.transfer_acct) add(`payee/${row.name}`, true);
  }
  for (const row of await all("transactions")) {
    const { date, cleared } = row, category = names[row.category] ?? null;
    add(`transaction/${names[row.account]}/${names[row.payee]}/${row.amount}`, { date, category, cleared, notes: row.notes || "" });
  }
  for (const row of await all("zero_budgets")) {
    if (row.amount) add(`budgeted/${row.month}/${names[row.category]}`, row.amount);
    if (row.carryover) add(`rollover/${row.month}/${names[row.category]}`, true);
  }
  // A month's note is left out, since Actual itself writes there when money is moved.
  for (const row of await all("notes")) if (row.note && names[row.id]) add(`note/${names[row.id]}`, row.note);
  for (const row of await all("preferences")) add(`setting/${row.id}`, row.value);
  return facts;
}
