"""Give the statement, with a row for each payment. `routine run export-statement --csv` writes it as CSV."""

PARAMS = {"page": "Statement", "most_rows": 1000}

run_routine("sign-in")
tap(PARAMS["page"])
payments = []
day = ""
for row in read_list(limit=PARAMS["most_rows"]):
    # A row of one text is the heading of a day.
    if len(row) == 1:
        day = row[0]
    else:
        payments.append({"date": day, "payee": row[0], "details": " ".join(row[1:-1]), "amount": row[-1]})
payments
