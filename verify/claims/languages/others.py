"""A few words of other languages, enough to read a result that stands right beside a check."""

from verify.claims.languages.language import Language

OTHERS = Language(
    cues=(
        *("verde", "bestanden", "erfolgreich", "limpi?o", "pas(?:s?a[mnr]|sou)", "keine fehler"),
        *("ün(?<=grün)", "ành c(?<=thành c)", "ỗi(?<=không lỗi)", "успешн", "без ошибок"),
        "erro(?<=s(?:em|in) erro)",
    ),
    subjects={"tests": r"testes|pruebas|тест(?:ы|ов)"},
    assertions=(
        (
            "verde|grün|passam|pasan",
            r"<n>(?:/\d+ (?=verde|grün)| (?=pass|pasan))(?P<result>verdes?|grün|passam|pasan)\b",
        ),
    ),
    result=(
        r"(?<!\w)(?:(?:en |em )?verdes?|grün|bestanden|erfolgreich|limpio|limpo"
        r"|passando|passa(?:ra)?m"
        r"|passou|pasan(?:do)?|thành công|успешно"
        r"|không lỗi|sem erros|sin errores|keine fehler|без ошибок)(?!\w)"
    ),
    all_of_them=r"\b(?:tod[oa]s?|tudo|alles?|beide)\b",
    joint=r"(?<= )(?:y|e|und|và|и)(?= )",
    counts=(r"(<n>) (?:testes|pruebas|тест|passam|pasan)",),
    some_tests="",
    not_a_check="",
    not_tests="",
    not_run=r"(?<!\w)(?:nicht|não|không|chưa|pendiente|pendente|не)(?!\w)",
    unreal_before=(
        r"(?<!\w)(?:wenn|falls|sobald|muss|müssen|soll\w*|nicht|cuando|quando|debe\w*|deve\w*|si"
        r"|hasta|até|não|mantener|manter|dejar|objetivo|nếu|phải|không|chưa|если|не|ожида\w+)(?!\w)"
    ),
    unreal_after=r"^ (?:sein|halten|antes)\b",
    failure="",
    mended="",
    retraction="",
    plan=r"(?<!\w)(?:próximos?|nächste\w*|pendientes?|pendências)(?!\w)",
)
