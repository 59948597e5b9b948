// The dialog's own words. All but the English are model-written, and no native speaker has checked them.

/** What each line below has after its language, in order. `#` stands for a number, and `$` for a text. */
const NAMES = /** @type {const} */ ([
  "search",
  "close",
  "prompt",
  "waiting",
  "results",
  "page",
  "pages",
  "atLeast",
  "corrected",
  "nothing",
  "partial",
  "all",
  "choose",
  "open",
  "leave",
  "network",
  "damaged",
  "failed",
  "retry",
]);

const LINES = `
en|Search|Close|Type to search.|Searching…|Results|# page|# pages|At least $|# for “$”|Nothing matches “$”.|Partial match|All results|to choose|to open|to close|Search can’t be reached just now.|A file of this site’s search is missing or damaged.|Search failed: $.|Try again
ar|بحث|إغلاق|اكتب للبحث.|جارٍ البحث…|النتائج|الصفحات: #|الصفحات: #|$ على الأقل|# عن «$»|لا نتائج عن «$».|تطابق جزئي|كل النتائج|للاختيار|للفتح|للإغلاق|تعذّر الوصول إلى البحث الآن.|أحد ملفات البحث في هذا الموقع مفقود أو تالف.|فشل البحث: $.|أعد المحاولة
de|Suchen|Schließen|Suchbegriff eingeben.|Suche läuft …|Ergebnisse|# Seite|# Seiten|Mindestens $|# für „$“|Keine Treffer für „$“.|Teiltreffer|Alle Ergebnisse|auswählen|öffnen|schließen|Die Suche ist gerade nicht erreichbar.|Eine Datei der Suche fehlt oder ist beschädigt.|Die Suche ist fehlgeschlagen: $.|Erneut versuchen
es|Buscar|Cerrar|Escribe para buscar.|Buscando…|Resultados|# página|# páginas|Al menos $|# para «$»|No hay resultados para «$».|Coincidencia parcial|Todos los resultados|para elegir|para abrir|para cerrar|La búsqueda no está disponible ahora.|Falta un archivo de la búsqueda o está dañado.|La búsqueda ha fallado: $.|Reintentar
fr|Rechercher|Fermer|Saisissez votre recherche.|Recherche en cours…|Résultats|# page|# pages|Au moins $|# pour « $ »|Aucun résultat pour « $ ».|Correspondance partielle|Tous les résultats|pour choisir|pour ouvrir|pour fermer|La recherche est inaccessible pour le moment.|Un fichier de la recherche est manquant ou endommagé.|La recherche a échoué : $.|Réessayer
it|Cerca|Chiudi|Scrivi per cercare.|Ricerca in corso…|Risultati|# pagina|# pagine|Almeno $|# per «$»|Nessun risultato per «$».|Corrispondenza parziale|Tutti i risultati|per scegliere|per aprire|per chiudere|La ricerca non è raggiungibile al momento.|Un file della ricerca è mancante o danneggiato.|Ricerca non riuscita: $.|Riprova
ja|検索|閉じる|検索語を入力してください。|検索中…|検索結果|# ページ|# ページ|$以上|「$」の結果: #|「$」に一致するページはありません。|部分一致|すべての結果|選択|開く|閉じる|現在、検索に接続できません。|検索用のファイルが見つからないか、破損しています。|検索に失敗しました: $|再試行
ko|검색|닫기|검색어를 입력하세요.|검색 중…|검색 결과|페이지 #개|페이지 #개|$ 이상|“$” 검색 결과: #|“$”에 대한 결과가 없습니다.|부분 일치|모든 결과|선택|열기|닫기|지금은 검색에 연결할 수 없습니다.|검색 파일이 없거나 손상되었습니다.|검색에 실패했습니다: $|다시 시도
nl|Zoeken|Sluiten|Typ om te zoeken.|Bezig met zoeken…|Resultaten|# pagina|# pagina’s|Minstens $|# voor ‘$’|Geen resultaten voor ‘$’.|Gedeeltelijke overeenkomst|Alle resultaten|kiezen|openen|sluiten|Zoeken is nu niet bereikbaar.|Een zoekbestand ontbreekt of is beschadigd.|Zoeken is mislukt: $.|Opnieuw proberen
pl|Szukaj|Zamknij|Wpisz, aby wyszukać.|Wyszukiwanie…|Wyniki|Strony: #|Strony: #|$ lub więcej|# dla „$”|Brak wyników dla „$”.|Częściowe dopasowanie|Wszystkie wyniki|wybierz|otwórz|zamknij|Wyszukiwarka jest teraz niedostępna.|Brakuje pliku wyszukiwarki lub jest on uszkodzony.|Wyszukiwanie nie powiodło się: $.|Spróbuj ponownie
pt|Pesquisar|Fechar|Digite para pesquisar.|Pesquisando…|Resultados|# página|# páginas|Pelo menos $|# para “$”|Nenhum resultado para “$”.|Correspondência parcial|Todos os resultados|para escolher|para abrir|para fechar|A pesquisa está indisponível no momento.|Um arquivo da pesquisa está ausente ou danificado.|A pesquisa falhou: $.|Tentar novamente
ru|Поиск|Закрыть|Введите запрос.|Идёт поиск…|Результаты|Страниц: #|Страниц: #|$ или больше|# по запросу «$»|По запросу «$» ничего не найдено.|Частичное совпадение|Все результаты|выбрать|открыть|закрыть|Поиск сейчас недоступен.|Файл поиска отсутствует или повреждён.|Ошибка поиска: $.|Повторить
tr|Ara|Kapat|Aramak için yazın.|Aranıyor…|Sonuçlar|# sayfa|# sayfa|En az $|“$” için #|“$” için sonuç yok.|Kısmi eşleşme|Tüm sonuçlar|seç|aç|kapat|Aramaya şu anda ulaşılamıyor.|Bir arama dosyası eksik veya bozuk.|Arama başarısız oldu: $.|Yeniden dene
zh|搜索|关闭|输入内容以搜索。|正在搜索…|搜索结果|# 个页面|# 个页面|至少 $|“$”的结果：#|没有与“$”匹配的结果。|部分匹配|全部结果|选择|打开|关闭|暂时无法连接搜索。|搜索文件缺失或已损坏。|搜索失败：$|重试
zh-Hant|搜尋|關閉|輸入內容以搜尋。|正在搜尋…|搜尋結果|# 個頁面|# 個頁面|至少 $|「$」的結果：#|沒有符合「$」的結果。|部分符合|全部結果|選擇|開啟|關閉|暫時無法連線至搜尋。|搜尋檔案遺失或已損毀。|搜尋失敗：$|重試`;

/** @typedef {Record<(typeof NAMES)[number] | "language", string>} Messages */

/**
 * The words for a language tag, or else the English ones.
 * @param {string} tag
 */
export function messagesFor(tag) {
  const code = /^zh[-_](hant|tw|hk|mo)/i.test(tag) ? "zh-Hant" : tag.toLowerCase().split(/[-_]/)[0];
  const lines = LINES.split("\n").map((line) => line.split("|"));
  const [language, ...texts] = lines.find((line) => code && line[0] === code) ?? lines[1];
  return /** @type {Messages} */ ({ language, ...Object.fromEntries(NAMES.map((name, at) => [name, texts[at]])) });
}

/**
 * A message with its places filled.
 * @param {string} message
 * @param {string} text
 */
export function fill(message, text, number = "") {
  return message.replace(/[#$]/g, (place) => (place === "#" ? number : text));
}
