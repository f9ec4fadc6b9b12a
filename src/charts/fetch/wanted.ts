export interface RemoteChart {
  /** A name beside `repo`, `ALIAS/NAME`, or the whole address of an archive or of a chart in a registry. */
  name: string;
  repo?: string;
  version?: string;
  /** The packed chart in base64, where the release carries it and nothing need be pulled. */
  archive?: string;
  selection?: Selection;
  /** Its registry may speak plain HTTP. */
  plainHttp?: boolean;
}

/** How a tag and a layer of a registry are chosen, where it is not helm that chooses. */
export interface Selection {
  /** `version` is compared with every tag that `filter`, a regular expression, matches. */
  bySemver?: boolean;
  filter?: string;
  /** Of the layer. Without one it is the first. */
  mediaType?: string;
}

/** Which of a chart's versions is meant. With none of these it is the highest. */
export interface Wanted {
  /** A version or a range. */
  version?: string;
  /** A regular expression that the tag of that version must match. */
  filter?: string;
  /** A tag of a registry that is no version, such as `latest`. */
  tag?: string;
  digest?: string;
}
