import pytest
from messy import command

from alauc.files.readers import read_table

ENGLISH = ["late parcel", "great service thanks", "broken on arrival", "London", "Ann Lee"]
POLISH = "Paczka przyszła późno|Dziękuję bardzo|Towar był uszkodzony, proszę o zwrot|Szybka wysyłka|Łódź"
RUSSIAN = "Посылка пришла поздно|Спасибо большое, всё отлично|Товар сломан|Быстрая доставка|Москва"
JAPANESE = "荷物が遅れました|ありがとうございます|商品が壊れていた|配送が早い|東京"
TEXTS = {
    "cp1250": POLISH,
    "iso8859-2": POLISH,
    "cp1251": RUSSIAN,
    "koi8-r": RUSSIAN,
    "cp1252": "Le colis est arrivé très tard|Merci beaucoup, à bientôt|Produit cassé|Orléans",
    "cp1253": "Το δέμα άργησε|Ευχαριστώ πολύ|Το προϊόν ήταν σπασμένο|Γρήγορη παράδοση|Αθήνα",
    "cp1254": "Paket geç geldi|Çok teşekkür ederim|Ürün kırık çıktı|Hızlı teslimat sağlandı|İstanbul",
    "cp1255": "החבילה הגיעה באיחור|תודה רבה|המוצר שבור|משלוח מהיר|חיפה",
    "cp1256": "وصل الطرد متأخرا|شكرا جزيلا|المنتج مكسور|توصيل سريع|القاهرة",
    "cp874": "พัสดุมาช้า|ขอบคุณมาก|สินค้าเสียหาย|ส่งเร็ว|กรุงเทพ",
    "gbk": "包裹破损了|快递很快，谢谢|订单太慢|质量很好|北京",
    "big5": "包裹破損了|快遞很快，謝謝|訂單太慢|品質很好|台北",
    "shift_jis": JAPANESE,
    "euc-jp": JAPANESE,
    "cp949": "배송이 늦었어요|정말 감사합니다|상품이 파손되었습니다|빠른 배송|서울",
}
WESTERN = "José Köln São café Müller naïve Ångström Søren François £5 €20 it’s “so” 20°C µg – Peña Straße Þór"
WESTERN += " crème ½ ™ Niccolò Tromsø Škoda œuvre Ávila m² ±3 … Citroën Martínez à è Ø ×"


def saved(folder, cells, encoding):
    rows = "".join(f'{i},"{cell}",{i * 3.5},{["yes", "no", ""][i % 3]}\n' for i, cell in enumerate(cells))
    (folder / "a.csv").write_bytes(f"id,text,amount,label\n{rows}".encode(encoding))
    return folder / "a.csv"


@pytest.mark.parametrize("copies", [1, 8])
@pytest.mark.parametrize("encoding", TEXTS)
def test_a_code_page_is_recognised_and_named(encoding, copies, tmp_path):
    cells = TEXTS[encoding].split("|") * copies
    table = read_table(saved(tmp_path, cells, encoding))
    assert table.cells["text"].tolist() == cells and table.notes[0].startswith("Read as ")


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
def test_one_accent_in_english_text(encoding, tmp_path):
    for word in WESTERN.split():
        for cells in ([word, *ENGLISH], [*ENGLISH * 8, word], [word, "Paris", "Rome"] * 20):
            assert read_table(saved(tmp_path, cells, encoding)).cells["text"].tolist() == cells


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
def test_an_accent_late_in_a_large_file(encoding, tmp_path):
    table = read_table(saved(tmp_path, [*ENGLISH * 8000, "<meta charset=gbk> café"], encoding))
    assert table.cells["text"].iloc[-1].endswith("> café") and bool(table.notes) == (encoding == "cp1252")


@pytest.mark.parametrize("encoding", ["cp1250", "cp1251", "cp1253", "gbk", "shift_jis"])
def test_another_script_late_in_a_file(encoding, tmp_path):
    cells = ENGLISH * 500 + TEXTS[encoding].split("|")
    assert read_table(saved(tmp_path, cells, encoding)).cells["text"].tolist() == cells


def test_the_command_names_the_encoding_and_takes_another(tmp_path, capsys):
    def run(encoding, *options):
        path = saved(tmp_path, RUSSIAN.split("|") * 3, encoding)
        return command(capsys, "suggest", path, "--label", "label", "-o", tmp_path / "next.csv", *options)

    assert "Read as Windows-1251" in run("cp1251")[1]
    assert "Read as cp866" in run("cp866", "--encoding", "cp866")[1]
    assert "Москва" in (tmp_path / "next.csv").read_text(encoding="utf-8")
    assert "Line 2 is not text in the encoding utf-8" in run("cp866", "--encoding", "utf-8")[1]
    assert "There is no encoding 'zip'" in run("cp866", "--encoding", "zip")[1]
