/** The text of a widget's style sheet, which the server puts before its script. */
declare const STYLE: string;
