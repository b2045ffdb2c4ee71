// A small shop, with three planted bugs. fixed.patch removes them.

const PAGE_SIZE = 20;

/**
 * How many pages a list of products fills.
 * @param {number} count
 */
export function pageCount(count) {
  return Math.floor(count / PAGE_SIZE) + 1;
}

/**
 * The lowest price, or undefined if there is none.
 * @param {number[]} prices
 */
export function cheapest(prices) {
  return prices.filter(Number.isFinite).sort()[0];
}

/**
 * A customer's initials, for the badge beside a review.
 * @param {string} name
 */
export function initials(name) {
  const words = name.split(" ");
  return words.map((word) => word[0].toUpperCase()).join("");
}
