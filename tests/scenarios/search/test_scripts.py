"""Words are found in any script, and by the spellings that people type, with no model."""

from tests.support.rig import Rig

# A note's text, and queries that find that note and no other.
FOUND = {
    "어제 도서관에서 요리책을 빌렸다.": ["도서관", "도서관은", "요리", '"도서관에서 요리책을"'],
    "고양이가 물을 마시고 Python으로 논다.": ["고양이", "고양이를", "물", "물이", "python"],
    "학교에서 만나요.": ["학교"],
    "زَرَعْنَا الزَّيْتُونَ فِي الحَدِيقَةِ": ["الزيتون", "زيتون", "والزيتون", "حديقه", '"زرعنا الزيتون"'],
    "ذهب أحمد للمكتبـة وبالقطار عام ٢٠٣١": ["احمد", "المكتبة", "قطار", "2031"],
    "שָׁתַלְנוּ עֵץ וּבַגִּנָּה הַיָּם": ["עץ", "גנה", "הגנה", "ים"],
    "यह किताब अच्छी है": ["किताब"],
    "कुतुब मीनार में काम": ["कुतुब", "काम"],
    "पानी कम": ["कम"],
    "நல்ல புத்தகம்": ["புத்தகம்"],
    "ฉันชอบกินข้าว": ["ข้าว"],
    "我在图书馆看书": ["图书馆"],
    "コーヒーを飲む": ["コーヒー"],
    "Templates in C++17.": ["C++", "c++"],
    r"Records in C\# and F#.": ["C#", "f#"],
    "Pointers in C.": ["C"],
    "Hosting ASP.NET.": [".NET", "asp.net", "dotnet"],
    "A fishing net from example.net.": ["net"],
    "Łódź, Tromsø, Đà Nẵng.": ["lodz", "ŁÓDŹ", "tromso", "da nang"],
    "Straße, Œuvre, Ærø, Diyarbakır, Þingvellir.": ["strasse", "oeuvre", "aero", "thingvellir"],
    "Fer\xadment": ["ferment"],
}


def test_each_query_finds_its_own_note(rig: Rig):
    for number, text in enumerate(FOUND):
        rig.write(f"Mine/{number}.md", text)
    wanted = {one: [f"Mine/{at}.md"] for at, some in enumerate(FOUND.values()) for one in some}
    assert {query: rig.paths(query) for query in wanted} == wanted
