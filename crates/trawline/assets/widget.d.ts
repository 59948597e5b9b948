/** The text of `widget.css`, which the server puts before `widget.js`. */
declare const STYLE: string;
