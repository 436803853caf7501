"""A few words of other languages, enough to read a result that stands right beside a check."""

from verify.claims.languages.language import NUMBER, Language

OTHERS = Language(
    cues=(
        *("verde", "bestanden", "erfolgreich", "limpi?o", "pas(?:s?a[mnr]|sou)", "keine fehler"),
        *("ün(?<=grün)", "ành c", "ỗi(?<=lỗi)", "успешн", "без ошибок", "erro(?<=s(?:em|in) erro)"),
    ),
    tests=r"testes|pruebas|тест(?:ы|ов)",
    result=(
        r"(?<!\w)(?:(?:en |em )?verdes?|grün|bestanden|erfolgreich|limpi?o|passando|passa(?:ra)?m"
        r"|passou|pasan(?:do)?|thành công|успешно|không lỗi|sem erros|sin errores|keine fehler"
        r"|без ошибок)(?!\w)"
    ),
    counted=r"/\d+ (?:verdes?|grün)| (?:passam|pasan)\b",
    counts=(rf"({NUMBER}) (?:testes|pruebas|тест|passam|pasan)",),
    all_of_them=r"\b(?:tod[oa]s?|tudo|alles?|beide)\b",
    joint=r"(?<= )(?:y|e|und|và|и)(?= )",
    not_run=r"(?<!\w)(?:nicht|não|không|chưa|pendiente|pendente|не)(?!\w)",
    hedge=r"(?<!\w)(?:muss|müssen|soll\w*|nicht|de[bv]e\w*|não|phải|không|chưa|не|ожида\w+)(?!\w)",
    frame=r"(?<!\w)(?:wenn|sobald|[cq]uando|si|hasta|até|mante(?:ne)?r|objetivo|nếu|если)(?!\w)",
    hedge_after=r"^ (?:sein|halten|antes)\b",
    plan=r"(?<!\w)(?:próximos?|nächste\w*|pendientes?|pendências)(?!\w)",
)
