/** The text of a widget's style sheet, which the server puts before its script. */
declare const STYLE: string;

/** The files of a bundle, and the folder of each site, which `trawline bundle` puts before `search.js`. */
declare const BUILD: { module: string; manifest: string; stemmers: Record<string, string>; roots: Record<string, string> };
