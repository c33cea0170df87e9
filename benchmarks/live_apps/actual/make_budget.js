// Makes a small budget through Actual's own API. Amounts are in cents.
async ({ month, accounts, categories, budgeted, transactions }) => {
  const all = async (table) => (await $query($q(table).select("*"))).data;
  const ids = async (table) => Object.fromEntries((await all(table)).map((row) => [row.name, row.id]));
  await $send("create-budget", { budgetName: "Household", avoidUpload: true });
  for (const [name, cents] of Object.entries(accounts)) await $send("account-create", { name, balance: cents / 100 });
  const groupId = (await ids("category_groups"))["Usual Expenses"];
  for (const name of categories) await $send("category-create", { name, groupId });
  for (const name of new Set(transactions.map((row) => row.payee))) await $send("payee-create", { name });
  const [account, category, payee] = [await ids("accounts"), await ids("categories"), await ids("payees")];
  const added = transactions.map((row) => ({
    ...row, id: crypto.randomUUID(), account: account[row.account], category: category[row.category], payee: payee[row.payee],
  }));
  await $send("transactions-batch-update", { added });
  for (const [name, amount] of Object.entries(budgeted)) {
    await $send("budget/budget-amount", { month, category: category[name], amount });
  }
}
