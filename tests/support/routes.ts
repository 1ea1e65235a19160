/** The routes on which the laws that hold for every rod are run. */
export const ROUTES = ["rod_vbd", "chain"];
