"""Writes the document fixtures beside this file. Needs reportlab, pillow, python-docx, python-pptx, openpyxl and odfpy."""

import datetime
import io
from pathlib import Path

import docx
import openpyxl
import pptx
from odf import draw, opendocument, style, table, text
from PIL import Image, ImageDraw
from reportlab.lib.utils import ImageReader
from reportlab.pdfbase import cidfonts, pdfmetrics
from reportlab.pdfgen.canvas import Canvas

HERE = Path(__file__).parent
FAILOVER = "To fail over the orders database, promote the replica in the west region."
BACKUPS = "Backups are kept for thirty-five days and restored every quarter as a drill."


def pdf(name: str, pages: list[str], password: str | None = None) -> None:
    """A page is its sentence, or "scan", or a scan with text: "ocr" has an invisible layer, "stamp" a footer."""
    canvas = Canvas(str(HERE / name), pagesize=(600, 800), invariant=True, encrypt=password)
    for number, page in enumerate(pages):
        if page in ("scan", "ocr", "stamp"):
            picture, saved = Image.new("L", (1200, 1600), 255), io.BytesIO()
            ImageDraw.Draw(picture).text((100, 200), BACKUPS, font_size=28)
            picture.save(saved, "PNG")
            canvas.drawImage(ImageReader(saved), 0, 0, 600, 800)
        elif number == 0:
            canvas.setFont("Helvetica-Bold", 24)
            canvas.drawString(50, 740, "Operations runbook")
        if page == "stamp":
            canvas.drawString(400, 20, "Scanned with a phone")
        elif page != "scan":
            lines = canvas.beginText(50, 700)
            lines.setFont("Helvetica", 11)
            lines.setTextRenderMode(3 if page == "ocr" else 0)
            lines.textLines([BACKUPS if page == "ocr" else page, "Tell the person on call before you start."])
            canvas.drawText(lines)
        canvas.showPage()
    canvas.save()


def standard_fonts() -> None:
    """Chinese and Japanese in fonts that are not embedded and carry no map to Unicode."""
    canvas = Canvas(str(HERE / "standard-fonts.pdf"), invariant=True)
    for font, vertical, words in [("STSong-Light", False, "金额以分为单位"), ("HeiseiMin-W3", True, "金額は整数で保存する")]:
        pdfmetrics.registerFont(cidfonts.UnicodeCIDFont(font, isVertical=vertical))
        canvas.setFont(font, 14)
        canvas.drawString(300, 700, words)
        canvas.showPage()
    canvas.save()


def word() -> None:
    document = docx.Document()
    document.add_heading("Release guide", 1)
    document.add_heading("Freeze", 2)
    paragraph = document.add_paragraph("The branch freezes on ")
    paragraph.add_run("Tuesday").bold = True
    paragraph.add_run(" at noon.")
    document.add_heading("Rollback", 2)
    document.add_paragraph("Stop the workers", "List Number")
    document.add_paragraph("Restore the tag", "List Number")
    cells = [cell for row in document.add_table(2, 2).rows for cell in row.cells]
    for cell, words in zip(cells, ["Stage", "Owner", "Canary", "Platform | web"], strict=True):
        cell.text = words
    document.save(HERE / "guide.docx")


def marked_word() -> None:
    document = docx.Document()
    paragraph = document.add_paragraph("Keep ")
    for words, mark in [("thirty ", "strike"), ("days", "strike"), (" sixty days of 10", None), ("6", "superscript")]:
        run = paragraph.add_run(words)
        if mark:
            setattr(run.font, mark, True)
    paragraph.add_run(" secret").font.hidden = True
    paragraph.add_run(" rows.")
    document.save(str(HERE / "marked.docx"))


def slides() -> None:
    deck = pptx.Presentation()
    first, _empty, third = (deck.slides.add_slide(deck.slide_layouts[layout]) for layout in (1, 6, 6))
    first.shapes.title.text = "Queue redesign"
    first.placeholders[1].text = "One queue for each tenant"
    third.shapes.add_textbox(0, 0, 3_000_000, 500_000).text_frame.text = "Retries stop after five attempts"
    third.notes_slide.notes_text_frame.text = "Mention the poison messages"
    deck.save(HERE / "deck.pptx")

    deck = opendocument.OpenDocumentPresentation()
    layout = style.PageLayout(name="Plain")
    deck.automaticstyles.addElement(layout)
    master = style.MasterPage(name="Plain", pagelayoutname=layout)
    deck.masterstyles.addElement(master)
    for words in ["One queue for each tenant", None, "Retries stop after five attempts"]:
        page = draw.Page(masterpagename=master)
        deck.presentation.addElement(page)
        if words:
            frame, box = draw.Frame(width="20cm", height="2cm", x="1cm", y="1cm"), draw.TextBox()
            box.addElement(text.P(text=words))
            frame.addElement(box)
            page.addElement(frame)
    deck.save(HERE / "deck.odp")


def sheets() -> None:
    book = openpyxl.Workbook()
    book.active.title = "Costs"
    book.active.append(["Service", "Renewal", "Euros"])
    book.active.append(["Search cluster", datetime.date(2027, 3, 1), 1250.5])
    book.create_sheet("Owners").append(["Search cluster", "Platform"])
    book.save(HERE / "costs.xlsx")

    book, sheet, row = opendocument.OpenDocumentSpreadsheet(), table.Table(name="R&D"), table.TableRow()
    for words in ["Search cluster", "Platform"]:
        cell = table.TableCell(valuetype="string")
        cell.addElement(text.P(text=words))
        row.addElement(cell)
    sheet.addElement(row)
    book.spreadsheet.addElement(sheet)
    book.save(HERE / "costs.ods")


pdf("runbook.pdf", [FAILOVER, BACKUPS])
pdf("partly-scanned.pdf", [FAILOVER, "scan", "ocr"])
pdf("scan.pdf", ["scan"])
pdf("stamped.pdf", [FAILOVER, "stamp"])
pdf("locked.pdf", [FAILOVER], password="fixture")
standard_fonts()
word()
marked_word()
slides()
sheets()
