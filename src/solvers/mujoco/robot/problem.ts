/** What is wrong with a robot's file. `describeRobot` turns it into an error that names the robot and the file. */
export class FileProblem extends Error {
  readonly fix: string;

  constructor(message: string, fix: string) {
    super(message);
    this.fix = fix;
  }
}
