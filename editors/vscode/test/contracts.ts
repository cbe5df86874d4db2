// Contracts that several scenes use, as files by their paths.

/** Its rule holds. */
export const untestedShop = {
  'shop/rules/r.modality': 'rule paid_first { formula { gfp(X, [+SHIP] false & [-PAY] X) } }\n',
  'shop/model/default.modality': 'model Shop {\n  a --> b: +PAY -SHIP\n  b --> b: +SHIP\n}\n',
};

/** The second of its two tests fails. */
export const shop = {
  ...untestedShop,
  'shop/tests/shop.test.json': `{"schema": "synthls-tests/v1", "tests": [
  {"id": "pays", "commits": [{"do": ["PAY"]}, {"do": ["SHIP"]}]},
  {"id": "ships-first", "commits": [{"do": ["SHIP"]}]}
]}
`,
};
