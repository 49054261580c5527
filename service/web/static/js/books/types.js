// The shapes of the API's answers, for the type checker.

/**
 * @typedef {object} Book
 * @property {string} id
 * @property {string} title
 * @property {string[]} authors
 * @property {number | null} year
 * @property {string | null} series
 * @property {number | null} series_no
 * @property {string | null} [series_id]
 * @property {string | null} subgenre
 * @property {string | null} isbn
 * @property {string[]} tags
 * @property {boolean} offered
 * @property {string} [description]
 * @property {string} [url]
 */

/**
 * @typedef {object} Reason
 * @property {"rule" | "author" | "series" | "tag" | "subgenre" | "popular"} kind
 * @property {number} weight
 * @property {(Titled & {rating: number | null})[]} antecedent
 * @property {number} [count]
 * @property {number} [confidence]
 * @property {number} [lift]
 * @property {string[]} [tags]
 * @property {Titled} [leads_to]
 */

/** @typedef {{id: string, title: string}} Titled */
/** @typedef {Book & {ratings: number, likes: number, mean_rating: number | null, guide_rating: number | null}} Entry */
/** @typedef {{book: Book, score: number, because: Reason[]}} Suggestion */
/** @typedef {{book: Book, rating: number | null, liked: boolean}} Rating */
/** @typedef {"want" | "hidden"} ShelfName */
/** @typedef {{name: string, kind: "genre" | "place" | "period" | "theme", books: number}} Tag */
/** @typedef {{id: string, name: string, authors?: string[], books: number, ratings: number}} Named An author or a series. */
/** @typedef {{id: string, name: string, authors?: string[], books: Entry[]}} Series */
/** @typedef {Series & {series: Series[]}} Author */

/**
 * What `perform` hands to its action.
 * @typedef {object} Task
 * @property {AbortSignal} signal
 * @property {(method: string, route: string, options?: object) => Promise<any>} call
 * @property {(route: string, query?: object, options?: object) => Promise<any>} get
 * @property {(route: string, options?: object) => Promise<any>} job
 * @property {(stage: string, promise: Promise<any>) => Promise<any>} waitFor
 */

export {};
