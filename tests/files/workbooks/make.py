"""Makes the workbooks beside it, by way of LibreOffice: python make.py"""

import subprocess

import xlsxwriter

with xlsxwriter.Workbook("merged.xlsx") as book:
    sheet = book.add_worksheet()
    sheet.merge_range("A1:E2", "Households of the northern districts")
    sheet.merge_range("A3:A4", "id")
    sheet.merge_range("B3:B4", "district")
    sheet.merge_range("C3:D3", "Assets")
    sheet.write_row("C4", ["tv", "fan"])
    sheet.merge_range("E3:E4", "share")
    sheet.merge_range("B5:B14", "Kolda")
    sheet.merge_range("B15:B16", "Matam")
    for i in range(12):
        sheet.write(4 + i, 0, i + 1)
        sheet.write_row(4 + i, 2, [i % 2, 1, 0.5])
    sheet.write_formula("E6", "=1/0", None, "#DIV/0!")
    sheet.merge_range("A18:E18", "Source: the statistics office")
for suffix in ("xls", "ods"):
    subprocess.run(["soffice", "--headless", "--convert-to", suffix, "merged.xlsx"], check=True)
