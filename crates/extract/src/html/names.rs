//! The names of the elements and attributes that matter, as small numbers.

macro_rules! names {
    ($(#[$doc:meta])* $type:ident { $($variant:ident = $($name:literal)|+,)* }) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub(super) enum $type {
            $($variant,)*
            #[default]
            Other,
        }

        impl $type {
            pub const COUNT: usize = Self::Other as usize + 1;

            /// The value for a name in lower case.
            pub fn named(name: &[u8]) -> Self {
                match name {
                    $($($name)|+ => Self::$variant,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

names! {
    /// An element's name. Names that are treated alike share a value.
    Tag {
        A = b"a",
        Annotation = b"annotation" | b"annotation-xml" | b"rp" | b"rt",
        Area = b"area",
        Article = b"article",
        Aside = b"aside",
        Base = b"base",
        Blockquote = b"blockquote",
        Body = b"body",
        Br = b"br",
        Button = b"button",
        Caption = b"caption",
        Cell = b"td" | b"th",
        Code = b"code" | b"tt" | b"kbd" | b"samp",
        Dd = b"dd",
        Details = b"details",
        Dialog = b"dialog",
        Div = b"div",
        Dl = b"dl",
        Dt = b"dt",
        Emphasis = b"em" | b"i",
        Fallback = b"audio" | b"video" | b"canvas" | b"datalist",
        Figcaption = b"figcaption",
        Figure = b"figure",
        Footer = b"footer",
        ForeignObject = b"foreignobject",
        Form = b"form",
        Frame = b"frame",
        Group = b"address" | b"center" | b"fieldset" | b"hgroup" | b"legend" | b"search",
        Head = b"head" | b"colgroup" | b"frameset",
        Header = b"header",
        Heading = b"h1" | b"h2" | b"h3" | b"h4" | b"h5" | b"h6",
        Hr = b"hr",
        Html = b"html",
        Iframe = b"iframe",
        Img = b"img" | b"image",
        Input = b"input",
        Li = b"li",
        Link = b"link",
        Main = b"main",
        Math = b"math",
        Meta = b"meta",
        Nav = b"nav",
        Noscript = b"noscript",
        Object = b"object",
        Ol = b"ol",
        Option = b"option" | b"optgroup",
        P = b"p",
        Plaintext = b"plaintext",
        Pre = b"pre" | b"listing",
        RowGroup = b"tbody" | b"thead" | b"tfoot",
        Script = b"script",
        Section = b"section",
        Select = b"select",
        Span = b"span",
        Strike = b"del" | b"s" | b"strike",
        Strong = b"strong" | b"b",
        Style = b"style" | b"noembed" | b"noframes",
        Summary = b"summary",
        Sup = b"sup",
        Svg = b"svg",
        Table = b"table",
        Template = b"template",
        Textarea = b"textarea",
        Title = b"title",
        Tr = b"tr",
        Ul = b"ul" | b"menu" | b"dir",
        Void = b"wbr" | b"col" | b"embed" | b"param" | b"source" | b"track" | b"basefont"
            | b"bgsound" | b"keygen",
        Xmp = b"xmp",
    }
}

names! {
    /// An attribute's name.
    Attribute {
        Alt = b"alt",
        AriaControls = b"aria-controls",
        AriaExpanded = b"aria-expanded",
        AriaHasPopup = b"aria-haspopup",
        AriaHidden = b"aria-hidden",
        Charset = b"charset",
        Class = b"class",
        Colspan = b"colspan",
        Content = b"content",
        DataLanguage = b"data-lang" | b"data-language",
        DataToggle = b"data-toggle" | b"data-bs-toggle",
        Hidden = b"hidden",
        Href = b"href",
        Hreflang = b"hreflang",
        HttpEquiv = b"http-equiv",
        Id = b"id",
        Itemprop = b"itemprop",
        Lang = b"lang" | b"xml:lang",
        Name = b"name",
        NoSnippet = b"data-nosnippet",
        PagefindBody = b"data-pagefind-body",
        PagefindIgnore = b"data-pagefind-ignore",
        Property = b"property",
        Rel = b"rel",
        Role = b"role",
        Rowspan = b"rowspan",
        Src = b"src",
        Start = b"start",
        Style = b"style",
        Type = b"type",
        Value = b"value",
    }
}

impl Tag {
    /// Whether the element starts and ends a line of text.
    pub fn is_block(self) -> bool {
        use Tag::{
            Article, Aside, Blockquote, Body, Caption, Cell, Dd, Details, Dialog, Div, Dl, Dt,
            Figcaption, Figure, Footer, Form, Group, Header, Heading, Hr, Html, Li, Main, Nav, Ol,
            P, Plaintext, Pre, RowGroup, Section, Summary, Table, Tr, Ul, Xmp,
        };
        matches!(
            self,
            Article
                | Aside
                | Blockquote
                | Body
                | Caption
                | Cell
                | Dd
                | Details
                | Dialog
                | Div
                | Dl
                | Dt
                | Figcaption
                | Figure
                | Footer
                | Form
                | Group
                | Header
                | Heading
                | Hr
                | Html
                | Li
                | Main
                | Nav
                | Ol
                | P
                | Plaintext
                | Pre
                | RowGroup
                | Section
                | Summary
                | Table
                | Tr
                | Ul
                | Xmp
        )
    }

    /// Whether the element has no content and no end tag.
    pub fn is_void(self) -> bool {
        use Tag::{Area, Base, Br, Frame, Hr, Img, Input, Link, Meta, Void};
        matches!(self, Area | Base | Br | Frame | Hr | Img | Input | Link | Meta | Void)
    }

    /// Whether the element can stand before a document's body without opening it.
    pub fn fits_head(self) -> bool {
        use Tag::{Base, Head, Html, Link, Meta, Noscript, Script, Style, Template, Title};
        matches!(
            self,
            Base | Head | Html | Link | Meta | Noscript | Script | Style | Template | Title
        )
    }

    /// Whether the element's content is never shown as text.
    pub fn has_no_visible_text(self) -> bool {
        use Tag::{
            Annotation, Fallback, Iframe, Script, Select, Style, Svg, Template, Textarea, Title,
        };
        matches!(
            self,
            Annotation
                | Fallback
                | Iframe
                | Script
                | Select
                | Style
                | Svg
                | Template
                | Textarea
                | Title
        )
    }
}

/// Whether a text is HTML, and not prose that mentions a tag: it opens with the tag of a known
/// element and has an end tag, or it ends with the end tag of a block.
pub(crate) fn is_markup(text: &str) -> bool {
    let tag = |rest: &str| {
        let name = rest.split([' ', '>', '/', '\n']).next().unwrap_or_default();
        Tag::named(name.to_ascii_lowercase().as_bytes())
    };
    let text = text.trim();
    let opens =
        text.strip_prefix('<').is_some_and(|it| it.starts_with('!') || tag(it) != Tag::Other);
    let last_end = text.rsplit_once("</").map(|(_, rest)| rest);
    last_end.is_some_and(|rest| {
        opens || (tag(rest).is_block() && rest.find('>') == Some(rest.len() - 1))
    })
}
